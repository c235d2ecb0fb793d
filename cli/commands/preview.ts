import { Argument, type Command } from "commander";
import { PREVIEW_VARIABLE, previewNameProblem, previewStackOf } from "../../model/bootstrap";
import { descriptionOf } from "../app";
import { UserError } from "../errors";
import { cdktf } from "../pipeline/cdktf";
import { requireEmptyPlan, rollOut } from "../pipeline/deploy";
import { survey } from "../pipeline/environments";
import { engineFor } from "../pipeline/sign-in";
import { cleanUpOnInterrupt, withScratchFolder } from "../processes";
import { loadSettings } from "../review/report";
import { print, step } from "../terminal";

export function define(command: Command): void {
  command
    .addArgument(new Argument("<action>").choices(["create", "destroy"]))
    .argument("<name>", "lower-case letters and digits, such as pr42")
    .action((action: string, name: string) => {
      cleanUpOnInterrupt();
      return withScratchFolder((outdir) => preview(action, name, outdir));
    });
}

async function preview(action: string, name: string, outdir: string): Promise<void> {
  const problem = previewNameProblem(name);
  if (problem) throw new UserError(`The ${problem}.`);
  process.env[PREVIEW_VARIABLE] = name;
  const { bootstraps, stacks } = await step("Synthesizing", () => survey(outdir));
  const { environment } = bootstraps.find(({ stage }) => stage === "preview") ?? {};
  const stack = stacks.find((each) => each.name === previewStackOf(environment ?? "", name));
  // Nothing below asks or reviews, so it must never reach a stack that holds anything of worth.
  if (!environment || !stack || !descriptionOf(stack)?.ephemeral) {
    throw new UserError(`The app has no preview ${name}. Pass process.env.${PREVIEW_VARIABLE} to addPreview.`);
  }
  const engine = engineFor(environment, "deploy");
  if (action === "destroy") {
    await cdktf("destroy", stack, engine);
    return print(`${stack.name} is gone.`);
  }
  // The group holds only previews, each under its own names, so a leftover can only be this one's.
  await rollOut({ stack, engine, resume: true, approve: () => Promise.resolve(true) });
  await requireEmptyPlan(stack, engine, await loadSettings());
  print(`${stack.name} is ready.`);
}
