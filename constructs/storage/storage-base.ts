import { StorageContainer } from "@cdktf/provider-azurerm/lib/storage-container";
import { Construct } from "constructs";
import type { AccountDescription } from "../../model/description";
import type { Target } from "../access/grants";
import { addressed, isToken, keyOf, ref, shown } from "../core/expressions";
import { Guard, neverReplaced, respeltParent } from "../core/guard";
import { Inventory } from "../core/inventory";
import { checkName } from "../core/mistakes";
import { freeId } from "../core/once";

/** How the rest of the stack reaches an account. */
export interface AccountLink extends Pick<AccountDescription, "managed" | "purpose" | "network" | "privateEndpoints"> {
  readonly name: string;
  readonly key: string;
  readonly id: string;
}

/** A storage account, managed or not, and the guarded containers that this stack keeps in it. */
export abstract class StorageBase extends Construct {
  /** @internal */
  abstract readonly link: AccountLink;
  private readonly containers = new Map<string, { resource: StorageContainer; target: Target }>();

  get name(): string {
    return this.link.name;
  }

  /** @internal */
  container(name: string): { resource: StorageContainer; target: Target } {
    const keys = [this.link.key, isToken(name) ? keyOf(this, name) : name] as const;
    const existing = this.containers.get(keys[1]);
    if (existing) return existing;

    checkName(this, "container", name);
    const holder = new Construct(this, freeId(this, name));
    const resource = new StorageContainer(holder, "Resource", {
      name,
      storageAccountId: this.link.id,
      containerAccessType: "private",
      lifecycle: neverReplaced(this, name, respeltParent(this.link, "storage_account_id")),
    });
    addressed(resource, ...keys);
    Guard.of(this).protect(...keys);
    const container = { resource, target: { id: ref(resource, "id"), keys } };
    this.containers.set(keys[1], container);
    return container;
  }

  /** @internal */
  describe(): AccountDescription {
    const { name, managed, purpose, network, privateEndpoints } = this.link;
    return {
      name: shown(name),
      managed,
      purpose,
      network,
      privateEndpoints,
      containers: this.containerNames.map(shown),
    };
  }

  protected get containerNames(): string[] {
    return [...this.containers.values()].map(({ resource }) => resource.nameInput ?? "");
  }

  /** @internal */
  protected enlist(link: AccountLink): AccountLink {
    checkName(this, "storage account", link.name);
    const inventory = Inventory.of(this);
    inventory.admit(this, "storage account", link);
    inventory.accounts.push(this);
    return link;
  }
}
