import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeProject } from "../support/project";

const root = mkdtempSync(join(tmpdir(), "evh-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A project that lasts until the benchmark ends. */
export function project(files: Record<string, string>) {
  return writeProject(mkdtempSync(join(root, "project-")), files);
}
