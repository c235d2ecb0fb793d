import { PrivateDnsZone } from "@cdktf/provider-azurerm/lib/private-dns-zone";
import { PrivateDnsZoneVirtualNetworkLink } from "@cdktf/provider-azurerm/lib/private-dns-zone-virtual-network-link";
import { PrivateEndpoint } from "@cdktf/provider-azurerm/lib/private-endpoint";
import { Subnet } from "@cdktf/provider-azurerm/lib/subnet";
import { VirtualNetwork } from "@cdktf/provider-azurerm/lib/virtual-network";
import { Fn, Token } from "cdktf";
import type { Construct } from "constructs";
import { checkedId } from "../core/existing";
import { addressed, isToken, lowerCased, ref } from "../core/expressions";
import { refuse } from "../core/mistakes";
import { once, oncePerStack } from "../core/once";
import { environmentOf, placementOf, stackName, type Placement } from "../core/placement";
import type { PrivateNetwork } from "./network";

const ZONES = {
  namespace: "privatelink.servicebus.windows.net",
  blob: "privatelink.blob.core.windows.net",
  dfs: "privatelink.dfs.core.windows.net",
};

export interface Endpoint {
  readonly service: keyof typeof ZONES;
  readonly target: { readonly id: string; readonly name: string; readonly key: string };
  readonly network: PrivateNetwork;
  readonly placement: Placement;
}

interface EndpointSubnet {
  readonly id: string;
  readonly networkId: string;
  readonly networkKey: string;
}

/** A private endpoint, with the subnet, the DNS zone and the zone's link wherever they are not given. */
export function privateEndpoint(owner: Construct, { service, target, network, placement }: Endpoint): PrivateEndpoint {
  // An endpoint lives in its subnet's region, whichever region it leads to.
  const home = environmentOf(owner).location ? placementOf(owner, {}) : placement;
  const subnet = network.subnetId ? givenSubnet(network.subnetId) : ownSubnet(owner, network.addressSpace ?? "", home);
  const givenZone = network.dnsZoneIds?.[service];
  if (givenZone && !isToken(givenZone) && !givenZone.toLowerCase().endsWith(`/${ZONES[service]}`)) {
    refuse(owner, `network.private.dnsZoneIds.${service} is "${givenZone}"; give the id of the zone ${ZONES[service]}`);
  }
  const zoneId = givenZone
    ? checkedId(owner, `network.private.dnsZoneIds.${service}`, givenZone, "Microsoft.Network/privateDnsZones")
    : ownZone(owner, service, subnet, home);

  const name = `pep-${lowerCased(target.name)}-${service}`;
  const endpoint = new PrivateEndpoint(owner, `Endpoint-${service}`, {
    name,
    ...placement,
    location: home.location,
    subnetId: subnet.id,
    privateServiceConnection: {
      name,
      privateConnectionResourceId: target.id,
      subresourceNames: [service],
      isManualConnection: false,
    },
    privateDnsZoneGroup: { name: "default", privateDnsZoneIds: [zoneId] },
  });
  return addressed(endpoint, target.key, service);
}

function givenSubnet(id: string): EndpointSubnet {
  if (isToken(id))
    return { id, networkId: Fn.join("/", Token.asList(Fn.slice(Fn.split("/", id), 0, 9))), networkKey: "given" };
  const segments = id.split("/").slice(0, 9);
  return { id, networkId: segments.join("/"), networkKey: String(segments.at(-1)).toLowerCase() };
}

function ownSubnet(owner: Construct, addressSpace: string, placement: Placement): EndpointSubnet {
  const network = oncePerStack(owner, "network", (shared, id) => {
    const name = `vnet-${stackName(owner)}`;
    return addressed(new VirtualNetwork(shared, id, { name, ...placement, addressSpace: [addressSpace] }), "private");
  });
  const [first] = network.addressSpaceInput ?? [];
  if (first !== addressSpace && !isToken(addressSpace)) {
    refuse(owner, `network.private.addressSpace is ${addressSpace}, but the stack's network has ${first}; use that`);
  }
  const subnet = once(network, "subnet", (scope, id) => {
    const created = new Subnet(scope, id, {
      name: "snet-endpoints",
      resourceGroupName: placement.resourceGroupName,
      virtualNetworkName: ref(network, "name"),
      addressPrefixes: [addressSpace],
      defaultOutboundAccessEnabled: false,
    });
    return addressed(created, "private");
  });
  return { id: ref(subnet, "id"), networkId: ref(network, "id"), networkKey: "own" };
}

function ownZone(
  owner: Construct,
  service: Endpoint["service"],
  { networkId, networkKey }: EndpointSubnet,
  placement: Placement,
): string {
  const { resourceGroupName, tags } = placement;
  const zone = oncePerStack(owner, `zone-${service}`, (shared, id) =>
    addressed(new PrivateDnsZone(shared, id, { name: ZONES[service], resourceGroupName, tags }), service),
  );
  once(zone, `link-${networkKey}`, (scope, id) => {
    const link = new PrivateDnsZoneVirtualNetworkLink(scope, id, {
      name: networkKey,
      resourceGroupName,
      tags,
      privateDnsZoneName: ref(zone, "name"),
      virtualNetworkId: networkId,
    });
    return addressed(link, service, networkKey);
  });
  return ref(zone, "id");
}
