import type { Limits, RaisedQuotas } from "../../model/tiers";

/** Each count that is over its limit. `others` holds the counts that do not follow from the hubs. */
export function quotasPassed(
  limits: Limits,
  hubs: readonly { partitionCount: number; groups: number }[],
  others: RaisedQuotas = {},
): RaisedQuotas {
  const counts: RaisedQuotas = {
    ...others,
    hubs: hubs.length,
    partitionsPerHub: hubs.reduce((most, { partitionCount }) => Math.max(most, partitionCount), 0),
    partitions: hubs.reduce((sum, { partitionCount }) => sum + partitionCount, 0),
    consumerGroups: hubs.reduce((most, { groups }) => Math.max(most, groups), 0),
  };
  return Object.fromEntries(Object.entries(counts).filter(([limit, count]) => count > limits[limit as keyof Limits]));
}
