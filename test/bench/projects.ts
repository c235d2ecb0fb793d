import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeProject } from "../support/project";

/** A project that lasts until the benchmark ends. */
export function project(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "evh-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return writeProject(folder, files);
}
