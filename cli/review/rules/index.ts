import { DELETIONS } from "./deletions";
import { DRIFT } from "./drift";
import { TIER_LIMIT } from "./limits";
import { LOSSES } from "./losses";
import { OUTAGES } from "./outages";
import { REFUSALS } from "./refusals";
import type { Rule } from "./rule";
import { SCALING } from "./scaling";
import { WARNINGS } from "./warnings";

/** The gravest first, which is the order of a report. */
export const RULES: readonly Rule[] = [
  ...REFUSALS,
  TIER_LIMIT,
  ...DELETIONS,
  ...LOSSES,
  ...OUTAGES,
  ...SCALING,
  ...WARNINGS,
  DRIFT,
];
