import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { scratchFiles } from "../in-process";
import { shortened } from "./plans";

const { folder, file } = scratchFiles();
const evh = (args: string, input?: string) =>
  spawnSync(process.execPath, [resolve("dist/evh.js"), "review", ...args.split(" ")], {
    cwd: folder,
    input,
    encoding: "utf8",
  });

beforeAll(() => {
  for (const name of ["dev", "prod"]) {
    mkdirSync(join(folder, name));
    // As Windows PowerShell redirects it.
    file(`${name}/plan.json`, Buffer.from(`\ufeff${JSON.stringify(shortened(1))}\r\n`, "utf16le"));
  }
  file("accepted-changes.txt", "dev retention-shortened shop/orders 7d -> 1d because it is only dev\n");
  file("prices.json", JSON.stringify({ standardUnitHour: 1, currency: "EUR" }));
});

test("exits with 0 once all is accepted, reading standard input and the user's prices", () => {
  const { status, stdout } = evh("- --environment dev --markdown", JSON.stringify(shortened(1)));
  expect(stdout).toMatch(/^## ✅ Nothing blocks \(1 accepted\)[^]*730 EUR/);
  expect(status).toBe(0);
});

test("exits with 2 when one environment blocks", () => {
  const { status, stdout } = evh("dev/plan.json prod/plan.json --json");
  expect(JSON.parse(stdout).environments.map(({ name, findings }) => [name, findings[0].blocks])).toEqual([
    ["dev", false],
    ["prod", true],
  ]);
  expect(status).toBe(2);
});

test("exits with 1 for a plan that it cannot read, and still reviews the others", () => {
  file("staging.json", JSON.stringify(shortened(1)).slice(0, 80));
  const { status, stdout, stderr } = evh("prod/plan.json staging.json --markdown-file review.md");
  for (const text of [stdout, readFileSync(join(folder, "review.md"), "utf8")]) {
    expect(text).toMatch(/Not reviewed[^]*staging.json is not valid JSON: it is cut off[^]*keeps events for less time/);
  }
  expect([status, stderr]).toEqual([1, "Could not review staging.\n"]);
});
