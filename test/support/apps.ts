import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App } from "cdktf";
import { EnvironmentStack, type EnvironmentStackProps } from "cdktf-eventhubs";

export type Define = (stack: EnvironmentStack) => unknown;

export const PRINCIPAL = { name: "checkout", principalId: "0b6f3c1e-52a4-4d0e-9a57-3f1c2d7e8b90" };

/** An app of one `EnvironmentStack`, named `test`, in the group `rg-test`. */
export const environment =
  (define: Define, props: Partial<EnvironmentStackProps> = {}) =>
  (app: App) =>
    define(new EnvironmentStack(app, "test", { location: "westeurope", resourceGroup: "rg-test", ...props }));

export function synthesizeInto(outdir: string, build: (app: App) => unknown) {
  const app = new App({ outdir });
  build(app);
  app.synth();
}

/** The Terraform configuration and the description of one stack of an app. */
export function synthesizeApp(build: (app: App) => unknown, stack = "test") {
  const outdir = mkdtempSync(join(tmpdir(), "evh-test-"));
  try {
    synthesizeInto(outdir, build);
    const read = (file: string) => JSON.parse(readFileSync(join(outdir, "stacks", stack, file), "utf8"));
    return { config: read("cdk.tf.json"), description: read("eventhubs.json") };
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

export const synthesize = (define: Define, props?: Partial<EnvironmentStackProps>) =>
  synthesizeApp(environment(define, props));
