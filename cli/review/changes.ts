import { labelOf } from "./findings";
import { isGuardEntry } from "./guards";
import type { Action } from "./plan-file";
import { thingFor } from "./rules/drift";
import type { Context } from "./rules/rule";
import { HIDDEN, type Mask } from "./secrets";
import { differences, type Difference } from "./values";

export interface PlannedChange {
  readonly action: Exclude<Action, "no-op" | "read"> | "move" | "import";
  /** What it is: "hub", or the Terraform type of something that no rule reads. */
  readonly kind: string;
  readonly resource: string;
  readonly address: string;
  readonly movedFrom?: string;
  readonly imported?: boolean;
  readonly settings?: readonly { readonly name: string; readonly from: string; readonly to: string }[];
}

const LONGEST_VALUE = 80;

function shown(value: unknown, mask: Mask): string {
  if (value === undefined || value === null || value === "") return "none";
  if (typeof value === "object") return "...";
  const text = typeof value === "string" ? mask(value) : JSON.stringify(value);
  // Ids and names differ at their ends.
  return text.length > LONGEST_VALUE ? `...${text.slice(-LONGEST_VALUE)}` : text;
}

function setting(
  { path, before, after, unknown, sensitive }: Difference,
  mask: Mask,
): { name: string; from: string; to: string } {
  return {
    name: path
      .filter((key) => key !== "0")
      .map(mask)
      .join("."),
    from: sensitive ? HIDDEN : shown(before, mask),
    to: sensitive ? HIDDEN : unknown ? "(known at apply)" : shown(after, mask),
  };
}

/** All that the plan does, apart from the guard's own book-keeping. */
export function changesOf({ estate, mask }: Context): PlannedChange[] {
  const changes: PlannedChange[] = [];
  for (const resource of estate.resources) {
    const { entry, action, kind } = resource;
    const { address, previous_address: movedFrom, change } = entry;
    const imported = change.importing ? true : undefined;
    const done = action === "no-op" || action === "read" ? (imported ? "import" : movedFrom && "move") : action;
    if (!done || isGuardEntry(entry)) continue;
    // Whatever the provider computes is unknown on a replacement, which says nothing.
    const changed =
      action === "update" || action === "replace"
        ? differences(change).filter(({ unknown }) => !unknown || action === "update")
        : undefined;
    changes.push({
      action: done,
      kind: kind ?? entry.type,
      resource: labelOf(resource.after ?? thingFor(resource), mask),
      address,
      movedFrom,
      imported,
      settings: changed?.map((difference) => setting(difference, mask)),
    });
  }
  return changes;
}
