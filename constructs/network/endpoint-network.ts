import { PrivateDnsZone } from "@cdktf/provider-azurerm/lib/private-dns-zone";
import { PrivateDnsZoneVirtualNetworkLink } from "@cdktf/provider-azurerm/lib/private-dns-zone-virtual-network-link";
import { Subnet } from "@cdktf/provider-azurerm/lib/subnet";
import { VirtualNetwork } from "@cdktf/provider-azurerm/lib/virtual-network";
import { Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { parseRange } from "../../model/ip-ranges";
import { digestOf } from "../core/digest";
import { addressed, isToken, keyOf, ref } from "../core/expressions";
import { checkLater, refuse } from "../core/mistakes";
import { once, oncePerStack } from "../core/once";
import { stackName, type Placement } from "../core/placement";

/** Where private endpoints go. */
export interface EndpointSubnet {
  readonly id: string;
  readonly location: string;
  readonly networkId: string;
  /** Names the links between that network and the stack's DNS zones. */
  readonly linkName: string;
}

const RESERVED_ADDRESSES = 5;

export function givenSubnet(owner: Construct, id: string, location: string): EndpointSubnet {
  const networkId = isToken(id)
    ? Fn.join("/", Token.asList(Fn.slice(Fn.split("/", id), 0, 9)))
    : id.split("/", 9).join("/");
  const digest = digestOf(keyOf(owner, isToken(id) ? id : networkId), 8);
  return { id, location, networkId, linkName: `vnet-${digest}` };
}

/** The network of one subnet that a stack makes for its endpoints. */
export class OwnNetwork extends Construct {
  /** Takes one more address in it. */
  static join(owner: Construct, addressSpace: string, placement: Placement): EndpointSubnet {
    const own = oncePerStack(
      owner,
      "network",
      (shared, id) => new OwnNetwork(shared, id, owner, addressSpace, placement),
    );
    if (keyOf(owner, own.addressSpace) !== keyOf(owner, addressSpace)) {
      refuse(
        owner,
        `network.private.addressSpace is ${addressSpace}, but the stack's network has ${own.addressSpace}; use that`,
      );
    }
    own.endpoints++;
    return own.subnet;
  }

  private readonly subnet: EndpointSubnet;
  private endpoints = 0;

  private constructor(
    scope: Construct,
    id: string,
    owner: Construct,
    private readonly addressSpace: string,
    placement: Placement,
  ) {
    super(scope, id);
    const network = new VirtualNetwork(this, "Network", {
      name: `vnet-${stackName(this)}`,
      ...placement,
      addressSpace: [addressSpace],
    });
    const subnet = new Subnet(this, "Subnet", {
      name: "snet-endpoints",
      resourceGroupName: placement.resourceGroupName,
      virtualNetworkName: ref(addressed(network, "private"), "name"),
      addressPrefixes: [addressSpace],
      defaultOutboundAccessEnabled: false,
    });
    const { location } = placement;
    this.subnet = {
      id: ref(addressed(subnet, "private"), "id"),
      location,
      networkId: ref(network, "id"),
      linkName: "own",
    };

    checkLater(this, () => {
      const room = Math.max(0, 2 ** (32 - (parseRange(addressSpace)?.bits ?? 0)) - RESERVED_ADDRESSES);
      if (this.endpoints <= room) return;
      refuse(
        owner,
        `network.private.addressSpace ${addressSpace} has room for ${room} endpoints, not ${this.endpoints}; widen it`,
      );
    });
  }
}

/** The id of the stack's own zone for a service, linked to the subnet's network. */
export function ownZone(
  owner: Construct,
  service: string,
  name: string,
  subnet: EndpointSubnet,
  placement: Placement,
): string {
  const { resourceGroupName, tags } = placement;
  const zone = oncePerStack(owner, `zone-${service}`, (shared, id) =>
    addressed(new PrivateDnsZone(shared, id, { name, resourceGroupName, tags }), service),
  );
  once(zone, subnet.linkName, (scope, id) => {
    const link = new PrivateDnsZoneVirtualNetworkLink(scope, id, {
      name: id,
      resourceGroupName,
      tags,
      privateDnsZoneName: ref(zone, "name"),
      virtualNetworkId: subnet.networkId,
    });
    return addressed(link, service, id);
  });
  return ref(zone, "id");
}
