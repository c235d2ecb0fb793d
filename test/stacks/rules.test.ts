import { execSync } from "node:child_process";

// Synthesis checks Azure's rules. These are the team's own: change them, and add yours.
const { stacks } = JSON.parse(execSync("npm run -s evh -- show --json", { encoding: "utf8", maxBuffer: Infinity }));
const namespaces = stacks.flatMap((stack) => stack.namespaces);

test("no namespace accepts connection strings", () => {
  expect(namespaces.length).toBeGreaterThan(0);
  expect(namespaces.filter(({ keys }) => keys)).toEqual([]);
});

test("nothing in prod is public", () => {
  const prod = stacks.find(({ name }) => name === "prod");
  expect(
    [...prod.namespaces, ...prod.accounts].filter(({ managed, network }) => managed && network === "public"),
  ).toEqual([]);
});
