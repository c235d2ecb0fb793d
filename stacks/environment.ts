import type { App } from "cdktf";
import { EnvironmentStack, type EnvironmentStackProps } from "cdktf-eventhubs";

/** Namespace and storage names are global, so make this yours: up to 10 lower-case letters and digits. */
export const PREFIX = "shop";

/** What every environment has in common. */
export function environment(app: App, name: string, props: Partial<EnvironmentStackProps> = {}): EnvironmentStack {
  return new EnvironmentStack(app, name, {
    location: "westeurope",
    resourceGroup: `rg-${PREFIX}-${name}`,
    tags: { environment: name },
    ...props,
  });
}
