import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";

/** Runs a command without starting a process, and returns what it printed. A mistake rejects. */
export async function runCommand(define, args: string | string[]) {
  const printed = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((stream) =>
    jest.spyOn(process[stream], "write").mockImplementation((text) => Boolean((printed[stream] += text))),
  );
  try {
    const command = new Command().exitOverride();
    define(command);
    await command.parseAsync(typeof args === "string" ? args.split(" ") : args, { from: "user" });
    return printed;
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

/** A folder for one test file, and a way to put files in it. */
export function scratchFiles() {
  const folder = mkdtempSync(join(tmpdir(), "evh-test-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const file = (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  return { folder, file };
}
