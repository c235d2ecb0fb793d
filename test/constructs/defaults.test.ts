import { AzurermProvider } from "@cdktf/provider-azurerm/lib/provider";
import { App, TerraformStack, TerraformVariable } from "cdktf";
import { CaptureLake, CheckpointStore, Namespace, WorkloadIdentity } from "cdktf-eventhubs";
import { PRINCIPAL, synthesize, synthesizeApp } from "../support/apps";

const shop = (stack, props = {}) => new Namespace(stack, "shop", { name: "evhns-shop", ...props });
const all = (config, type): any[] => Object.values(config.resource[`azurerm_${type}`] ?? {});

test("a namespace has keys off and TLS 1.2, and a hub keeps events as long as is free", () => {
  const { config } = synthesize((stack) => shop(stack).addHub("orders"));
  expect(all(config, "eventhub_namespace")).toMatchObject([
    { sku: "Standard", local_authentication_enabled: false, minimum_tls_version: "1.2" },
  ]);
  expect(all(config, "eventhub")).toMatchObject([{ message_retention: 7 }]);
});

test("a reader gets the receiver role on the hub, and its own checkpoint container", () => {
  const { config } = synthesize((stack) => {
    const checkpoints = new CheckpointStore(stack, "checkpoints", { name: "stckpt" });
    const orders = shop(stack).addHub("orders");
    orders
      .addConsumerGroup("billing", { checkpoints })
      .grantReceive(new WorkloadIdentity(stack, "id", { name: "id-billing" }));
    orders.addConsumerGroup("$default", { checkpoints });
  });
  const [containerName] = Object.keys(config.resource.azurerm_storage_container);
  expect(all(config, "role_assignment")).toMatchObject([
    { role_definition_name: "Azure Event Hubs Data Receiver", scope: "${azurerm_eventhub.evhns-shop__orders.id}" },
    {
      role_definition_name: "Storage Blob Data Contributor",
      scope: `\${azurerm_storage_container.${containerName}.id}`,
    },
  ]);
  expect(all(config, "eventhub_consumer_group")).toHaveLength(1);
  expect(config.output.connections.value["evhns-shop/orders"].consumer_groups).toEqual({
    $Default: {
      checkpoint_url: expect.stringMatching(/primary_blob_endpoint}orders-default-\w{8}$/),
      reader_client_ids: {},
    },
    billing: {
      checkpoint_url: expect.stringMatching(/primary_blob_endpoint}orders-billing-\w{8}$/),
      reader_client_ids: { "id-billing": "${azurerm_user_assigned_identity.id-billing.client_id}" },
    },
  });
});

test("a repeated grant makes one assignment, whatever its label or letter case", () => {
  const { config } = synthesize((stack) => {
    const orders = shop(stack).addHub("orders");
    const variable = new TerraformVariable(stack, "id", {});
    for (const group of ["billing", "audit"]) {
      orders.addConsumerGroup(group).grantReceive(PRINCIPAL);
      orders.grantSend({ name: group, principalId: PRINCIPAL.principalId.toUpperCase() });
      orders.grantSend({ name: `website-${group}`, principalId: variable.stringValue });
    }
  });
  expect(all(config, "role_assignment")).toHaveLength(3);
});

test("what a token names is addressed by its expression, so it is made once and survives a new label", () => {
  const { config } = synthesize((stack) => {
    const [container, principal] = ["container", "principal"].map((id) => new TerraformVariable(stack, id, {}));
    const [events, lake] = [shop(stack), new CaptureLake(stack, "lake", { name: "stlake" })];
    for (const name of ["orders", "clicks"])
      events.addHub(name, { capture: { lake, container: container.stringValue } });
    events.hubs[0].grantSend({ name: "any label", principalId: principal.stringValue });
  });
  expect(Object.keys(config.resource.azurerm_storage_container)).toEqual(["stlake___x40_var_x2e_container"]);
  expect(config.resource.azurerm_role_assignment).toHaveProperty([
    "evhns-shop__orders__sender___x40_var_x2e_principal",
  ]);
});

test("an endpoint is in its subnet's region, and each network gets its own DNS link", () => {
  const subnet = (group) =>
    `/subscriptions/s/resourceGroups/${group}/providers/Microsoft.Network/virtualNetworks/vnet/subnets/a`;
  const define = (stack) => {
    shop(stack, { location: "northeurope" });
    new Namespace(stack, "us", {
      name: "evhns-us",
      location: "eastus",
      network: { private: { subnetId: subnet("rg-us") } },
    });
  };
  const { config } = synthesize(define, { network: { private: { subnetId: subnet("rg-eu") } } });
  expect(all(config, "private_endpoint").map(({ location }) => location)).toEqual(["westeurope", "eastus"]);
  expect(all(config, "private_dns_zone_virtual_network_link")).toHaveLength(2);
});

test("a lake cools by default, deletes only where asked, and never at two ages", () => {
  const rules = (props) =>
    all(
      synthesize((stack) => {
        const lake = new CaptureLake(stack, "lake", { name: "stlake", ...props });
        lake.addContainer("bronze");
        lake.addContainer("legal", { deleteAfterDays: 3650 });
      }).config,
      "storage_management_policy",
    )[0].rule.map(({ filters, actions }) => [filters.prefix_match, Object.values(actions.base_blob)]);
  expect(rules({})).toEqual([
    [undefined, [30]],
    [["legal/"], [3650]],
  ]);
  expect(rules({ deleteAfterDays: 90 })).toEqual([
    [undefined, [30]],
    [["bronze/"], [90]],
    [["legal/"], [3650]],
  ]);
});

test("an existing lake and namespace get a container, a role and a hub, and are not managed", () => {
  const { config } = synthesize((stack) => {
    const lake = CaptureLake.fromExisting(stack, "lake", { name: "stlake", resourceGroup: "rg-data" });
    Namespace.fromExisting(stack, "shop", { name: "evhns-shop", principalId: PRINCIPAL.principalId }).addHub("orders", {
      capture: { lake },
    });
  });
  expect(Object.keys(config.resource).filter((type) => type.startsWith("azurerm"))).toEqual(
    ["eventhub", "resource_group", "role_assignment", "storage_container"].map((type) => `azurerm_${type}`),
  );
  expect(config.resource.terraform_data.retire_before_deleting.for_each).toBe('${toset(["evhns-shop", "stlake"])}');
});

test("own tags replace the environment's, whatever their letter case", () => {
  const { config } = synthesize((stack) => shop(stack, { tags: { Team: "data" } }), {
    tags: { team: "platform", env: "test" },
  });
  expect(all(config, "eventhub_namespace")[0].tags).toEqual({ Team: "data", env: "test" });
});

test("alerts follow the ceiling, and logs follow the tier", () => {
  const monitored = (props) => synthesize((stack) => shop(stack, props), { monitoring: true }).config;
  const threshold = (config, topic) =>
    config.resource.azurerm_monitor_metric_alert[`evhns-shop__${topic}`]?.criteria[0].threshold;
  const categories = (config) =>
    all(config, "monitor_diagnostic_setting")[0].enabled_log.map(({ category }) => category);

  const standard = monitored({ capacity: 2, autoInflate: { maximum: 10 } });
  // 80% of what 10 units carry in five minutes.
  expect(["ingress-bytes", "ingress-events", "egress-bytes"].map((topic) => threshold(standard, topic))).toEqual([
    2.4e9, 2.4e6, 4.8e9,
  ]);
  expect([threshold(standard, "cpu"), threshold(standard, "capture-backlog")]).toEqual([undefined, undefined]);
  expect(categories(standard)).toContain("AutoScaleLogs");
  expect(categories(standard)).not.toContain("ApplicationMetricsLogs");
  expect(all(standard, "monitor_scheduled_query_rules_alert_v2")).toEqual([]);

  const premium = monitored({ tier: "Premium" });
  expect(categories(premium)).toContain("ApplicationMetricsLogs");
  expect(all(premium, "monitor_scheduled_query_rules_alert_v2")).toHaveLength(1);
  expect(all(monitored({ monitoring: false }), "monitor_metric_alert")).toEqual([]);
});

describe("in a user's own stack", () => {
  const ownStack = (define) => (app) => {
    const stack = new TerraformStack(app, "test");
    define(stack);
    new AzurermProvider(stack, "azure", { features: [{ keyVault: [{ purgeSoftDeleteOnDestroy: false }] }] });
  };

  test("the provider is pinned, guarded and kept off the data plane, even when declared last", () => {
    const { config } = synthesizeApp(
      ownStack(
        (stack) => new CaptureLake(stack, "lake", { name: "stlake", resourceGroup: "rg", location: "westeurope" }),
      ),
    );
    expect(config.terraform.required_providers.azurerm.version).toBe("4.74.0");
    expect(config.provider.azurerm).toMatchObject([
      {
        partner_id: expect.stringContaining("var.plan_lifetime"),
        features: [
          { key_vault: [{ purge_soft_delete_on_destroy: false }], storage: [{ data_plane_available: false }] },
        ],
      },
    ]);
  });

  test("what the stack shares stays beside the primary when a secondary is added", () => {
    const geoRecovery = { alias: "evhns-alias", secondary: { name: "evhns-north", location: "northeurope" } };
    const network = { private: { addressSpace: "10.0.0.0/24" } };
    const { config } = synthesizeApp(
      ownStack((stack) =>
        shop(stack, { resourceGroup: "rg", location: "westeurope", monitoring: true, network, geoRecovery }),
      ),
    );
    const placed = ["virtual_network", "log_analytics_workspace", "private_endpoint"].flatMap((type) =>
      all(config, type),
    );
    expect(placed.map(({ location }) => location)).toEqual(Array(4).fill("westeurope"));
  });

  test("a missing place is named", () => {
    expect(() => synthesizeApp(ownStack(shop))).toThrow(/resourceGroup is missing[^]*location is missing/);
  });

  test("HCL output, which would drop the guards, is refused", () => {
    const stack = new TerraformStack(new App({ outdir: "." }), "test");
    shop(stack);
    expect(() => stack.toHclTerraform()).toThrow("would drop the deletion guards");
  });
});
