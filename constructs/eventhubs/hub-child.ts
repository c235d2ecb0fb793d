import type { TerraformResourceLifecycle } from "cdktf";
import { isToken } from "../core/expressions";
import { ignoreNameCase } from "../core/guard";
import type { Hub } from "./hub";

interface HubChild {
  readonly name: string;
  readonly eventhubName: string;
  readonly namespaceName: string;
  readonly resourceGroupName: string;
  readonly lifecycle: TerraformResourceLifecycle;
}

/** The arguments of a resource that finds its hub by name: it follows the hub, and ignores letter case. */
export function childOf({ name: eventhubName, link }: Hub, name: string): HubChild {
  const { name: namespaceName, resourceGroupName } = link.namespace;
  const ignoreChanges = [
    ...ignoreNameCase(name),
    ...(isToken(eventhubName) ? [] : ["eventhub_name"]),
    ...(isToken(namespaceName) ? [] : ["namespace_name", "resource_group_name"]),
  ];
  return {
    name,
    eventhubName,
    namespaceName,
    resourceGroupName,
    lifecycle: { ignoreChanges, replaceTriggeredBy: link.replaceTriggers },
  };
}
