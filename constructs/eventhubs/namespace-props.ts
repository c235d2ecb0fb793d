import type { ExistingProps } from "../core/existing";
import { PLACEMENT_OPTIONS, type PlacementProps } from "../core/placement";
import type { Monitoring } from "../monitoring/settings";
import type { Network } from "../network/network";
import type { CustomerKey } from "./customer-key";
import type { GeoRecovery } from "./geo-recovery";
import { TIER_OPTIONS, type TierProps } from "./tier";

export interface NamespaceProps extends TierProps, PlacementProps {
  /** Global: it becomes `<name>.servicebus.windows.net`. */
  readonly name: string;
  /**
   * Lets Azure add units under load, up to `maximum`. Azure never takes them away: a `ScalingSchedule` does.
   * Standard only.
   * @default off
   */
  readonly autoInflate?: { readonly maximum: number };
  /**
   * Accepts connection strings as well as Entra ID. Access policies need it.
   * @default false
   */
  readonly keys?: boolean;
  /** @default "1.2" */
  readonly minimumTlsVersion?: "1.0" | "1.1" | "1.2";
  /**
   * Capture and customer-managed keys use the system identity.
   * @default a system identity and no others
   */
  readonly identity?: { readonly systemAssigned?: boolean; readonly userAssignedIds?: readonly string[] };
  /** @default the `EnvironmentStack`'s, else `"public"` */
  readonly network?: Network;
  /** @default the `EnvironmentStack`'s, else off */
  readonly monitoring?: boolean | Monitoring;
  /**
   * Premium and Dedicated only. It must be set before the first hub exists, and cannot be removed.
   * @default Microsoft's keys
   */
  readonly customerKey?: CustomerKey;
  /** @default none */
  readonly geoRecovery?: GeoRecovery;
  /**
   * Imports the namespace, which exists in Azure already. The line can go after the deploy.
   * @default false
   */
  readonly adopt?: boolean;
}

export const NAMESPACE_OPTIONS = [
  "name",
  ...TIER_OPTIONS,
  "autoInflate",
  "keys",
  "minimumTlsVersion",
  "identity",
  "network",
  "monitoring",
  "customerKey",
  "geoRecovery",
  "adopt",
  ...PLACEMENT_OPTIONS,
] as const;

/** The tier and capacity say which limits to check. */
export interface ExistingNamespaceProps extends ExistingProps, TierProps {
  /** Its system identity, which capture needs a role for. */
  readonly principalId?: string;
  /**
   * Whether it accepts connection strings.
   * @default false
   */
  readonly keys?: boolean;
}
