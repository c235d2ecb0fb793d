import fc from "fast-check";
import { addressOf } from "../../model/addresses";

// A small alphabet, with the pieces of the escapes in it, makes near misses common.
const name = fc
  .array(fc.constantFrom("a", "1", "-", "_", ".", "x2e", "__", "(", "$"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join(""));
const path = fc.array(name, { minLength: 1, maxLength: 3 });

test("distinct Azure names never share an address, and every address is a Terraform name", () => {
  const seen = new Map<string, string>();
  const property = fc.property(path, (names) => {
    const address = addressOf(...names);
    const first = seen.get(address) ?? names.join("/");
    seen.set(address, first);
    return (
      first === names.join("/") &&
      /^[a-z_][a-z0-9_-]*$/.test(address) &&
      addressOf(...names.map((each) => each.toUpperCase())) === address
    );
  });
  fc.assert(property, { seed: 2027, numRuns: 20_000 });
  expect(seen.size).toBeGreaterThan(10_000);
});

test.each([
  [["a.b"], "a_x2e_b"],
  [["a-b"], "a-b"],
  [["a_b"], "a_-b"],
  [["a_b", "c"], "a_-b__c"],
  [["a", "b_c"], "a__b_-c"],
  [["1st", "Orders"], "_1st__orders"],
])("%j is %s, as users' state holds it", (names, address) => {
  expect(addressOf(...names)).toBe(address);
});
