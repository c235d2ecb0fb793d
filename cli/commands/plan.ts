import type { Command } from "commander";
import { synthesize } from "../app";
import { UserError } from "../errors";
import { engineFor } from "../pipeline/sign-in";
import { cleanUpOnInterrupt } from "../processes";
import { reviewStacks } from "../review/planner";
import { reviewAndReport, withReportOptions, type ReportOptions } from "../review/report";
import type { EnvironmentReview, Failure, Settings } from "../review/review";
import { step } from "../terminal";

interface Options extends ReportOptions {
  readonly sandbox?: boolean;
  readonly base?: string;
}

export function define(command: Command): void {
  command
    .argument("[stack...]", "the stacks to plan (default: all but the bootstraps)")
    .option("--sandbox", "need no Azure: deploy a commit into the sandbox, and plan against that")
    .option("--base <ref>", "the commit for --sandbox (default: HEAD)");
  withReportOptions(command).action(plan);
}

async function plan(names: string[], options: Options): Promise<void> {
  if (options.base && !options.sandbox)
    throw new UserError("--base is for the sandbox. Add --sandbox, or leave it out to plan against live state.");
  cleanUpOnInterrupt();
  await reviewAndReport(options, (settings) => review(names, options, settings));
}

async function review(
  names: string[],
  { sandbox, base = "HEAD" }: Options,
  settings: Settings,
): Promise<(EnvironmentReview | Failure)[]> {
  if (sandbox) return (await import("../review/sandbox-review")).reviewInSandbox(names, base, settings);
  const stacks = await step("Synthesizing", () => synthesize(names));
  return reviewStacks(stacks, ({ name }) => engineFor(name, "plan"), settings);
}
