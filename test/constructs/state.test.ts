import { CaptureLake, CheckpointStore, DedicatedCluster, Namespace, WorkloadIdentity } from "cdktf-eventhubs";
import { PRINCIPAL, synthesize } from "../support/apps";

// Users' state holds everything that this file pins. A change here replaces their resources, so it needs a migration.
const { config } = synthesize((stack) => {
  const vaultId = "/subscriptions/s/resourceGroups/g/providers/Microsoft.KeyVault/vaults/kv-shop";
  const lake = new CaptureLake(stack, "lake", { name: "stlake" });
  const checkpoints = new CheckpointStore(stack, "checkpoints", { name: "stckpt" });
  const shop = new Namespace(stack, "shop", {
    name: "evhns-Shop",
    keys: true,
    geoRecovery: { alias: "evhns-alias", secondary: { name: "evhns-north", location: "northeurope" } },
  });
  const orders = shop.addHub("Orders.v1", { capture: { lake } });
  orders.grantSend(PRINCIPAL);
  orders
    .addConsumerGroup("my_billing", { checkpoints })
    .grantReceive(new WorkloadIdentity(stack, "billing", { name: "id-billing" }));
  orders.addAccessPolicy("tills", { rights: "send", secret: { vaultId, name: "tills" } });
  shop.addSchemaGroup("schemas").grantRead(PRINCIPAL);
  const tier = new DedicatedCluster(stack, "cluster", { name: "evhc-shop" });
  new Namespace(stack, "iot", {
    name: "evhns-iot",
    tier,
    customerKey: { vaultId, name: "events" },
    network: { private: { addressSpace: "10.0.0.0/24" } },
  });
  stack.retire("evhns-shop/legacy.clicks");
  stack.retire("evhns-old");
});

test("addresses", () => {
  const addresses = Object.entries<object>(config.resource).flatMap(([type, blocks]) =>
    Object.keys(blocks).map((name) => `${type}.${name}`),
  );
  expect(addresses).toMatchInlineSnapshot(`
   [
     "azurerm_eventhub.evhns-shop__orders_x2e_v1",
     "azurerm_eventhub_authorization_rule.evhns-shop__orders_x2e_v1__tills",
     "azurerm_eventhub_cluster.evhc-shop",
     "azurerm_eventhub_consumer_group.evhns-shop__orders_x2e_v1__my_-billing",
     "azurerm_eventhub_namespace.evhns-iot",
     "azurerm_eventhub_namespace.evhns-north",
     "azurerm_eventhub_namespace.evhns-shop",
     "azurerm_eventhub_namespace_customer_managed_key.evhns-iot",
     "azurerm_eventhub_namespace_disaster_recovery_config.evhns-shop__evhns-alias",
     "azurerm_eventhub_namespace_schema_group.evhns-shop__schemas",
     "azurerm_key_vault_secret.evhns-shop__orders_x2e_v1__tills",
     "azurerm_private_dns_zone.namespace",
     "azurerm_private_dns_zone_virtual_network_link.namespace__own",
     "azurerm_private_endpoint.evhns-iot__namespace",
     "azurerm_resource_group.rg-test",
     "azurerm_role_assignment.evhns-north__orders_x2e_v1__receiver__id-billing",
     "azurerm_role_assignment.evhns-north__orders_x2e_v1__sender__0b6f3c1e-52a4-4d0e-9a57-3f1c2d7e8b90",
     "azurerm_role_assignment.evhns-north__schemas__schemareader__0b6f3c1e-52a4-4d0e-9a57-3f1c2d7e8b90",
     "azurerm_role_assignment.evhns-shop__orders_x2e_v1__receiver__id-billing",
     "azurerm_role_assignment.evhns-shop__orders_x2e_v1__sender__0b6f3c1e-52a4-4d0e-9a57-3f1c2d7e8b90",
     "azurerm_role_assignment.evhns-shop__schemas__schemareader__0b6f3c1e-52a4-4d0e-9a57-3f1c2d7e8b90",
     "azurerm_role_assignment.kv-shop___x24_keys__events__keyuser__evhns-iot",
     "azurerm_role_assignment.stckpt__orders-v1-my-billing-396c87bf__blobcontributor__id-billing",
     "azurerm_role_assignment.stlake__blobcontributor__evhns-north",
     "azurerm_role_assignment.stlake__blobcontributor__evhns-shop",
     "azurerm_storage_account.stckpt",
     "azurerm_storage_account.stlake",
     "azurerm_storage_container.stckpt__orders-v1-my-billing-396c87bf",
     "azurerm_storage_container.stlake__capture",
     "azurerm_storage_management_policy.stlake",
     "azurerm_subnet.private",
     "azurerm_user_assigned_identity.id-billing",
     "azurerm_virtual_network.private",
     "terraform_data.retire_before_deleting",
     "terraform_data.retire_before_deleting_from_evhc-shop",
     "terraform_data.retire_before_deleting_from_evhns-iot",
     "terraform_data.retire_before_deleting_from_evhns-north",
     "terraform_data.retire_before_deleting_from_evhns-shop",
     "terraform_data.retire_before_deleting_from_stckpt",
     "terraform_data.retire_before_deleting_from_stlake",
     "time_sleep.kv-shop___x24_keys__events__keyuser__evhns-iot",
     "time_sleep.stlake__blobcontributor__evhns-north",
     "time_sleep.stlake__blobcontributor__evhns-shop",
   ]
  `);
});

test("guard keys", () => {
  const keys = Object.values<any>(config.resource.terraform_data).flatMap((block) =>
    JSON.parse(block.for_each.slice("${toset(".length, -2)),
  );
  expect(keys).toMatchInlineSnapshot(`
   [
     "evhc-shop",
     "evhns-iot",
     "evhns-north",
     "evhns-shop",
     "stckpt",
     "stlake",
     "evhns-iot/$customer-key",
     "evhns-shop/$schemas/schemas",
     "evhns-shop/orders.v1",
     "stckpt/orders-v1-my-billing-396c87bf",
     "stlake/capture",
   ]
  `);
});

test("what retire moves", () => {
  expect(config.moved).toEqual([
    {
      from: 'terraform_data.retire_before_deleting_from_evhns-shop["evhns-shop/legacy.clicks"]',
      to: "terraform_data.retired_evhns-shop__legacy_x2e_clicks",
    },
    { from: 'terraform_data.retire_before_deleting["evhns-old"]', to: "terraform_data.retired_evhns-old" },
  ]);
});
