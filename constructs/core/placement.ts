import { Fn, TerraformStack, Token, Tokenization } from "cdktf";
import type { Construct } from "constructs";
import type { Monitoring } from "../monitoring/settings";
import type { Network } from "../network/network";
import { isToken, literal } from "./expressions";
import { checkName, refuse } from "./mistakes";

export type Tags = Readonly<Record<string, string>>;

export interface PlacementProps {
  /** @default the `EnvironmentStack`'s; required in any other stack */
  readonly resourceGroup?: string;
  /** @default the `EnvironmentStack`'s; required in any other stack */
  readonly location?: string;
  /** Added to the `EnvironmentStack`'s tags. */
  readonly tags?: Tags;
}

export const PLACEMENT_OPTIONS = ["resourceGroup", "location", "tags"] as const;

/** Ready to spread into a provider resource. */
export interface Placement {
  readonly resourceGroupName: string;
  readonly location: string;
  readonly tags?: Tags;
}

/** What an environment's constructs know of its `BootstrapStack`. */
export interface Bootstrap {
  /** The name of the custom role that it defines for scalers. */
  readonly scalerRole: string;
  /** Gives the pipeline the access that it needs to a resource which the environment refers to. */
  use?(id: string): void;
}

/** What an `EnvironmentStack` passes down to its constructs. */
export interface Environment extends PlacementProps {
  /** A reference to the group, where the stack creates it. */
  readonly resourceGroupRef?: string;
  readonly ephemeral?: boolean;
  readonly network?: Network;
  readonly monitoring?: boolean | Monitoring;
  readonly bootstrap?: Bootstrap;
}

export const ENVIRONMENT_CONTEXT = "cdktf-eventhubs:environment";

export function environmentOf(scope: Construct): Environment {
  return (scope.node.tryGetContext(ENVIRONMENT_CONTEXT) as Environment | undefined) ?? {};
}

/** The stack's name, fit to name what the stack shares. Previews share a resource group, so its name would not do. */
export function stackName(scope: Construct): string {
  const words = TerraformStack.of(scope)
    .node.id.toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["stack"];
  return words.join("-").slice(0, 50).replace(/-$/, "");
}

/** The group's name as written, for ids that must be known while planning. */
export function resourceGroupOf(scope: Construct, { resourceGroup }: PlacementProps): string {
  const name = resourceGroup ?? environmentOf(scope).resourceGroup;
  if (resourceGroup !== undefined) checkName(scope, "resource group", resourceGroup);
  if (name === undefined) refuse(scope, "resourceGroup is missing; give one, or use an EnvironmentStack");
  return name ?? "";
}

export function placementOf(scope: Construct, props: PlacementProps, longestTagName = 512): Placement {
  const environment = environmentOf(scope);
  const group = resourceGroupOf(scope, props);
  const location = props.location ?? environment.location;
  if (!location) refuse(scope, `location is missing; give one, such as "westeurope", or use an EnvironmentStack`);
  const isOwnGroup = group.toLowerCase() === environment.resourceGroup?.toLowerCase();
  return {
    resourceGroupName: (isOwnGroup && environment.resourceGroupRef) || group,
    location: literal(location ?? ""),
    tags: checkedTags(scope, mergeTags(environment.tags, props.tags), longestTagName),
  };
}

function isTokenMap(tags: Tags): boolean {
  return isToken(tags) || Tokenization.reverseMap(tags) !== undefined;
}

// Azure ignores the case of tag names, so an own tag replaces an inherited one however it is spelt.
function mergeTags(inherited: Tags = {}, own: Tags = {}): Tags {
  if (isTokenMap(own) || isTokenMap(inherited)) return Token.asStringMap(Fn.merge([inherited, own]));
  const replaced = new Set(Object.keys(own).map((name) => name.toLowerCase()));
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !replaced.has(name.toLowerCase()))),
    ...own,
  };
}

function checkedTags(scope: Construct, tags: Tags, longestName: number): Tags | undefined {
  const entries = Object.entries(tags);
  if (isTokenMap(tags)) return tags;
  if (entries.length === 0) return undefined;
  if (entries.length > 50) refuse(scope, `there are ${entries.length} tags, but Azure takes 50; remove some`);
  for (const [name, value] of entries) {
    if (!isToken(name) && (name === "" || name.length > longestName || /[<>%&\\?/]/.test(name))) {
      refuse(
        scope,
        `tag name ${JSON.stringify(name)} is not valid; use 1 to ${longestName} characters, without <>%&\\?/`,
      );
    }
    if (!isToken(value) && String(value).length > 256) {
      refuse(scope, `tag "${name}" holds ${value.length} characters, but Azure takes 256; shorten it`);
    }
  }
  return Object.fromEntries(entries.map(([name, value]) => [literal(name), literal(value)]));
}
