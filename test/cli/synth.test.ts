import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { APP, writeProject } from "../support/project";

function synth(files: Record<string, string>) {
  const cwd = writeProject(realpathSync(mkdtempSync(join(tmpdir(), "evh-test-"))), files);
  const { status, stdout, stderr } = spawnSync(APP, { cwd, shell: true, encoding: "utf8" });
  rmSync(cwd, { recursive: true });
  return { status, stdout: stdout.replaceAll(cwd, ""), stderr };
}

test("each file knows its own folder, and a crash points into it", () => {
  const { status, stdout, stderr } = synth({
    "main.ts": 'import "./stacks/dev";',
    "stacks/dev.ts": "type Unused = 1;\nconsole.log(__dirname, import.meta.url);\n\n(undefined as any).addHub();",
  });
  expect([status, stdout]).toEqual([1, "/stacks file:///stacks/dev.ts\n"]);
  expect(stderr).toMatch(/^TypeError: .*addHub.*\n +at stacks\/dev\.ts:4\n/);
});

test("mistakes are printed one a line, with no stack trace", () => {
  const { status, stderr } = synth({
    "main.ts": `import { App } from "cdktf";
      import { EnvironmentStack, Namespace } from "cdktf-eventhubs";
      const app = new App();
      new Namespace(new EnvironmentStack(app, "dev", { location: "westeurope", resourceGroup: "rg" }), "shop", { name: "x", capacity: 41 });
      app.synth();`,
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^dev\/shop: capacity is 41.*\ndev\/shop: namespace name "x".*\n$/);
});
