import type { Command } from "commander";
import { cleanUpOnInterrupt } from "../processes";
import { inventoryTable, listResources } from "../sandbox/inventory";
import { SANDBOX_RUNS_HERE, withRehearsal } from "../sandbox/rehearsal";
import { print, printJson } from "../terminal";

export function define(command: Command): void {
  command.argument("[stack...]", "the stacks to deploy (default: all)").option("--json", "print JSON").action(rehearse);
}

async function rehearse(names: string[], { json }: { json?: boolean }): Promise<void> {
  cleanUpOnInterrupt();
  await withRehearsal(async (rehearsal) => {
    const stacks = await rehearsal.synthesize(names);
    const stackNames = stacks.map(({ name }) => name);
    if (!SANDBOX_RUNS_HERE) {
      await rehearsal.validate(stacks);
      return json
        ? printJson({ stacks: stackNames, deployed: false })
        : print(`Valid, not deployed: ${stackNames.join(", ")}.`);
    }

    // Side by side, since a deploy mostly waits. All must end before their folder goes.
    const outcomes = await Promise.allSettled(
      stacks.map(async (stack) => {
        await rehearsal.deploy(stack);
        await rehearsal.proveSettled(stack);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;

    const resources = listResources(rehearsal.sandbox.azure.store);
    if (json) return printJson({ stacks: stackNames, deployed: true, secondPlanEmpty: true, resources });
    print(`The sandbox now holds:\n\n${inventoryTable(resources)}\n`);
    print(`Deployed ${stackNames.join(", ")}. The second plan is empty. Nothing reached Azure.`);
  });
}
