import { TerraformVariable, Token } from "cdktf";
import {
  CaptureLake,
  CheckpointStore,
  DedicatedCluster,
  EnvironmentStack,
  Namespace,
  WorkloadIdentity,
} from "cdktf-eventhubs";
import { PRINCIPAL, synthesize, synthesizeApp } from "../support/apps";

const MIB = 1024 * 1024;
const GROUP = "/subscriptions/s/resourceGroups/g/providers";
const PATH = "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}";
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const namespace =
  (props = {}) =>
  (stack) =>
    new Namespace(stack, "events", { name: "evhns-shop", ...props });
const hub =
  (options = {}, props = {}, name = "orders") =>
  (stack) =>
    namespace(props)(stack).addHub(name, options);
const hubs = (count, options, props) => (stack) => {
  const events = namespace(props)(stack);
  times(count, (index) => events.addHub(`hub-${index}`, options(index)));
};
const groups =
  (names, props = {}) =>
  (stack) => {
    const orders = hub({}, props)(stack);
    for (const name of names) orders.addConsumerGroup(name);
  };
const lake =
  (props = {}) =>
  (stack) =>
    new CaptureLake(stack, "lake", { name: "stlake", ...props });
const captured =
  (options, props = {}) =>
  (stack) =>
    hub({ capture: { lake: lake()(stack), ...options } }, props)(stack);
const inCluster = (cluster, define) => (stack) =>
  define({ tier: new DedicatedCluster(stack, "cluster", { name: "evhc-shop", ...cluster }) })(stack);
const schemas =
  (count, props = {}) =>
  (stack) => {
    const events = namespace(props)(stack);
    times(count, (index) => events.addSchemaGroup(`schemas-${index}`));
  };
const addresses = (count) => ({ network: { allow: { addresses: times(count, (index) => `203.0.113.${index}`) } } });
const geo = (secondary = {}) => ({
  geoRecovery: { alias: "evhns-alias", secondary: { name: "evhns-north", location: "northeurope", ...secondary } },
});
const Basic = { tier: "Basic" };
const Premium = { tier: "Premium" };
const customerKey = { vaultId: `${GROUP}/Microsoft.KeyVault/vaults/kv-shop`, name: "events" };
const twoSizes = (first, rest) => (index) => ({ partitionCount: index === 0 ? first : rest });

test.each<[string, (stack) => unknown, RegExp]>([
  [
    "auto-inflate on Basic",
    namespace({ ...Basic, autoInflate: { maximum: 2 } }),
    /autoInflate is not offered on Basic; remove it, or choose Standard/,
  ],
  [
    "auto-inflate on Premium",
    namespace({ ...Premium, autoInflate: { maximum: 2 } }),
    /autoInflate is not offered on Premium/,
  ],
  [
    "a ceiling of 0",
    namespace({ autoInflate: { maximum: 0 } }),
    /maximum is 0, but Standard takes a whole number from 1 to 40/,
  ],
  ["a ceiling of 41", namespace({ autoInflate: { maximum: 41 } }), /maximum is 41, but Standard takes/],
  [
    "a ceiling below capacity",
    namespace({ capacity: 4, autoInflate: { maximum: 3 } }),
    /maximum is 3, below the capacity of 4; raise it/,
  ],
  ["auto-inflate with no ceiling", namespace({ autoInflate: true }), /autoInflate has no maximum/],
  ["41 units", namespace({ capacity: 41 }), /capacity is 41, but Standard takes 1 to 40 TU/],
  ...[3, 5, 14, 17].map((capacity): any => [
    `${capacity} PU`,
    namespace({ ...Premium, capacity }),
    /takes 1, 2, 4, 6, 8, 10, 12 or 16 PU/,
  ]),
  ...[1.5, NaN, 0, -1, "2"].flatMap((count): any => [
    [`capacity ${count}`, namespace({ capacity: count }), /capacity is "?(1.5|NaN|0|-1|2)"?, but/],
    [
      `partitionCount ${count}`,
      hub({ partitionCount: count }),
      /partitionCount is .*, but Standard takes a whole number/,
    ],
    [`retentionDays ${count}`, hub({ retentionDays: count }), /retentionDays is .*, but Standard takes a whole number/],
  ]),
  ["an unknown tier", namespace({ tier: "standard" }), /tier is "standard"/],
  [
    "33 partitions on Standard",
    hub({ partitionCount: 33 }),
    /test\/events\/orders: partitionCount is 33, but Standard takes a whole number from 1 to 32; lower it, or choose Premium/,
  ],
  ["101 partitions on Premium", hub({ partitionCount: 101 }, Premium), /partitionCount is 101/],
  [
    "8 days on Standard",
    hub({ retentionDays: 8 }),
    /retentionDays is 8, .* 1 to 7; lower it, or turn on capture or choose Premium/,
  ],
  ["169 hours on Standard", hub({ retentionHours: 169 }), /retentionHours is 169, .* 1 to 168/],
  ["2 days on Basic", hub({ retentionDays: 2 }, Basic), /retentionDays is 2, but Basic takes only 1/],
  ["91 days on Premium", hub({ retentionDays: 91 }, Premium), /retentionDays is 91/],
  ["days and hours together", hub({ retentionDays: 1, retentionHours: 24 }), /keep one/],
  ["compaction on Basic", hub({ compaction: true }, Basic), /compaction is not offered on Basic/],
  [
    "201 partitions on 1 PU",
    hubs(3, twoSizes(1, 100), Premium),
    /201 partitions, but Premium on 1 PU takes 200; raise capacity/,
  ],
  ["an 11th hub on Standard", hubs(11, () => ({}), {}), /11 hubs, but Standard takes 10; add a second namespace/],
  ["a 101st hub on 1 PU", hubs(101, twoSizes(1, 1), Premium), /101 hubs, but Premium on 1 PU takes 100/],
  [
    "a 20th added group",
    groups(times(20, (index) => `g${index}`)),
    /20 consumer groups besides \$Default, but Standard takes 19/,
  ],
  ["a named group on Basic", groups(["billing"], Basic), /but Basic takes 0; read from \$Default/],
  ["capture on Basic", captured({}, Basic), /capture is not offered on Basic/],
  [
    "hubs that differ in case",
    (stack) => hub()(stack).namespace.addHub("Orders"),
    /hub "evhns-shop\/Orders" is already taken by test\/events\/orders/,
  ],
  [
    "the same hub twice",
    (stack) => hub()(stack).namespace.addHub("orders"),
    /hub "evhns-shop\/orders" is already taken/,
  ],
  [
    "groups that differ in case",
    groups(["billing", "Billing"]),
    /consumer group "evhns-shop\/orders\/Billing" is already taken/,
  ],
  ["a path without {Second}", captured({ pathFormat: PATH }), /lacks \{Second\}/],
  ["a path token in the wrong case", captured({ pathFormat: `${PATH}/{second}` }), /lacks \{Second\}/],
  ["a blob URL as the lake", captured({ lake: "https://stlake.blob.core.windows.net" }), /capture.lake is not a lake/],
  [
    "a blob URL as an id",
    (stack) => CaptureLake.fromExisting(stack, "lake", { id: "https://stlake.blob.core.windows.net" }),
    /give a resource id: .*storageAccounts\/<name>/,
  ],
  ["a 59 s interval", captured({ intervalSeconds: 59 }), /intervalSeconds is 59, .* 60 to 900/],
  ["a 901 s interval", captured({ intervalSeconds: 901 }), /intervalSeconds is 901/],
  ["a size under 10 MiB", captured({ sizeLimitBytes: 10 * MIB - 1 }), /sizeLimitBytes is 10485759/],
  ["a size over 500 MiB", captured({ sizeLimitBytes: 500 * MIB + 1 }), /sizeLimitBytes is 524288001/],
  ["capture by key to a keyless lake", captured({ authentication: "StorageSAS" }), /has its keys off/],
  ["capture with no system identity", captured({}, { identity: { systemAssigned: false } }), /capture needs a role/],
  ["an empty allow-list", namespace({ network: { allow: {} } }), /no entries, which Azure reads as open to all/],
  ["an allow-list on Basic", namespace({ ...Basic, ...addresses(1) }), /allow-list is not offered on Basic/],
  [
    "a private network on Basic",
    namespace({ ...Basic, network: { private: { addressSpace: "10.0.0.0/24" } } }),
    /private network is not offered on Basic/,
  ],
  ["a 129th address", namespace(addresses(129)), /129 allowed addresses, but a namespace takes 128/],
  ["a malformed address", namespace({ network: { allow: { addresses: ["203.0.113.256"] } } }), /give an IPv4 address/],
  ["a private address", lake({ network: { allow: { addresses: ["10.0.0.0/8"] } } }), /private range 10.0.0.0\/8/],
  ["a private network with no subnet", namespace({ network: { private: {} } }), /one of subnetId and addressSpace/],
  ["a network given as a word", namespace({ network: "private" }), /network is "private"; give/],
  ["a raised quota with no reason", namespace({ raisedQuota: { hubs: 20 } }), /raisedQuota has no reason/],
  ...["short", "1starts-with-digit", "ends-in-", "evhns-sb", "evhns-MGMT", "under_score", "n".repeat(51)].map(
    (name): any => [`the namespace ${name}`, namespace({ name }), /namespace name .* is not valid; use 6 to 50/],
  ),
  ...["", "-orders", "orders.", "a/b", "a b", "${x}", "h".repeat(257)].map((name): any => [
    `the hub "${name.slice(0, 9)}"`,
    hub({}, {}, name),
    /hub name .* is not valid/,
  ]),
  ["a 51-character group", groups(["g".repeat(51)]), /consumer group name .* 1 to 50/],
  ...["st", "stLake", "st-lake", "s".repeat(25)].map((name): any => [
    `the account ${name}`,
    lake({ name }),
    /storage account name .* is not valid/,
  ]),
  ...["ab", "a--b", "abc-", "Bronze", "c".repeat(64)].map((container): any => [
    `the container ${container.slice(0, 9)}`,
    captured({ container }),
    /container name .* is not valid/,
  ]),
  ["an identity's name", (stack) => new WorkloadIdentity(stack, "id", { name: "id.billing" }), /identity name/],
  ["a resource group's name", namespace({ resourceGroup: "rg." }), /resource group name/],
  ["a tag's name", namespace({ tags: { "a/b": "c" } }), /tag name "a\/b"/],
  ["a long tag", namespace({ tags: { a: "v".repeat(257) } }), /257 characters/],
  [
    "a client name as a principal id",
    (stack) => hub()(stack).grantSend({ name: "checkout", principalId: "checkout" }),
    /give its Entra ID object id/,
  ],
  ["a switch given as text", hub({ compaction: "false" }), /compaction is "false"; write true or false/],
  [
    "a switch given as a token",
    (stack) => hub({ compaction: new TerraformVariable(stack, "v", {}).booleanValue })(stack),
    /compaction is a token/,
  ],
  [
    "one email in place of a list",
    namespace({ monitoring: { emails: "a@example.com" } }),
    /emails is not a plain array/,
  ],
  ["a secondary with no location", namespace(geo({ location: undefined })), /needs a name and a location/],
  ["an allow-list that is undefined", namespace({ network: { allow: undefined } }), /no entries/],
  ["a grant to nobody", (stack) => hub()(stack).grantSend(undefined), /give its Entra ID object id/],
  ["tags that differ in case", namespace({ tags: { Env: "a", env: "b" } }), /tag "env" is given twice/],
  [
    "a prepared lake that the stack makes",
    captured({ prepared: true }),
    /prepared is for a lake from CaptureLake.fromExisting/,
  ],
  [
    "4 endpoints in a /29",
    (stack) =>
      [lake, (props) => namespace({ ...props, ...geo() })].forEach((make) =>
        make({ network: { private: { addressSpace: "10.0.0.0/29" } } })(stack),
      ),
    /room for 3 endpoints, not 4/,
  ],
  ["a misspelt option", hub({ partitions: 32 }), /"partitions" is not an option here; use .*partitionCount/],
  ["retiring what is declared", (stack) => (hub()(stack), stack.retire("EVHNS-shop/orders")), /still declared/],
  ["retiring an address", (stack) => stack.retire("evhns-shop/"), /names nothing/],
  [
    "a namespace and an account of one name",
    (stack) => (namespace({ name: "shopprod" })(stack), lake({ name: "shopprod" })(stack)),
    /already has a namespace, cluster or storage account/,
  ],
  [
    "two ages for one container",
    (stack) =>
      [7, 9].reduce((each, days) => (each.addContainer("logs", { deleteAfterDays: days }), each), lake()(stack)),
    /both 7 and 9 days/,
  ],
  [
    "an age on an existing lake",
    (stack) => CaptureLake.fromExisting(stack, "lake", { name: "stlake" }).addContainer("logs", { deleteAfterDays: 7 }),
    /would overwrite/,
  ],
  ["11 CU", inCluster({ capacity: 11 }, namespace), /capacity is 11, but Dedicated takes 1 to 10 CU/],
  ["1,025 partitions in a cluster", inCluster({}, (props) => hub({ partitionCount: 1025 }, props)), /1 to 1024/],
  [
    "2,001 partitions on 1 CU",
    inCluster({}, (props) => hubs(3, twoSizes(1, 1000), props)),
    /2001 partitions, but a cluster of 1 CU takes 2000/,
  ],
  ["a namespace far from its cluster", inCluster({ location: "eastus" }, namespace), /its cluster is in eastus/],
  [
    "a customer key on Standard",
    namespace({ customerKey }),
    /customerKey is not offered on Standard; remove it, or choose Premium or Dedicated/,
  ],
  ["geo-recovery on Basic", namespace({ ...Basic, ...geo() }), /geoRecovery is not offered on Basic/],
  ["a secondary in the same region", namespace(geo({ location: "West Europe" })), /choose another region/],
  [
    "a secondary in the same cluster",
    inCluster({}, (props) => namespace({ ...props, ...geo() })),
    /pairs only with another cluster/,
  ],
  ["a second schema group on Standard", schemas(2), /2 schema groups, but Standard takes 1/],
  [
    "a JSON schema group with compatibility",
    (stack) => namespace()(stack).addSchemaGroup("s", { type: "Json", compatibility: "Backward" }),
    /choose "None"/,
  ],
  [
    "an access policy without keys",
    (stack) => hub()(stack).addAccessPolicy("tills", { rights: "send" }),
    /refuses keys; set keys: true/,
  ],
  [
    "a policy that manages",
    (stack) => hub({}, { keys: true })(stack).addAccessPolicy("tills", { rights: "manage" }),
    /choose "send" or "listen"/,
  ],
])("refuses %s", (_, define, message) => {
  expect(() => synthesize(define)).toThrow(message);
});

test.each<[string, (stack) => unknown]>([
  ["Standard at 40 units, with a ceiling equal to them", namespace({ capacity: 40, autoInflate: { maximum: 40 } })],
  ...[1, 6, 10, 12, 16].map((capacity): any => [`${capacity} PU`, namespace({ ...Premium, capacity })]),
  ["32 partitions and 7 days on Standard", hub({ partitionCount: 32, retentionDays: 7 })],
  ["168 hours on Standard", hub({ retentionHours: 168 })],
  ["Basic with its defaults", hub({}, Basic)],
  ["100 partitions and 90 days on Premium", hub({ partitionCount: 100, retentionDays: 90 }, Premium)],
  ["200 partitions on 1 PU", hubs(2, twoSizes(100, 100), Premium)],
  ["201 partitions on 2 PU", hubs(3, twoSizes(1, 100), { ...Premium, capacity: 2 })],
  ["10 hubs", hubs(10, () => ({}), {})],
  ["19 added groups, and $Default", groups([...times(19, (index) => `g${index}`), "$Default"])],
  ["$Default in any case on Basic", groups(["$DEFAULT"], Basic)],
  [
    "one group name on many hubs, and dots",
    (stack) => groups(["a.b"])(stack) ?? stack.node.findChild("events").addHub("c.d").addConsumerGroup("a.b"),
  ],
  ["a hub named like a child construct", hub({}, {}, "Resource")],
  ["path tokens in any order", captured({ pathFormat: `{Second}/${PATH}` })],
  ["the smallest capture window", captured({ intervalSeconds: 60, sizeLimitBytes: 10 * MIB })],
  ["the largest capture window", captured({ intervalSeconds: 900, sizeLimitBytes: 500 * MIB })],
  ["a raised quota with a reason", hubs(11, () => ({}), { raisedQuota: { hubs: 11, reason: "support case 1" } })],
  ["128 addresses", namespace(addresses(128))],
  [
    "the shortest and longest names",
    (stack) => [
      hub({}, { name: "a-b-cd" }, "h".repeat(256))(stack).addConsumerGroup("g".repeat(50)),
      lake({ name: "1st" })(stack).addContainer("a-b"),
    ],
  ],
  ["1,024 partitions in a cluster", inCluster({}, (props) => hub({ partitionCount: 1024 }, props))],
  ["one schema group on Standard", schemas(1)],
  ["a customer key and geo-recovery on Premium", hub({}, { ...Premium, customerKey, ...geo() })],
  [
    "an id with lower-case segments",
    (stack) =>
      CaptureLake.fromExisting(stack, "lake", {
        id: `${GROUP}/microsoft.storage/storageaccounts/stlake`.toLowerCase(),
      }),
  ],
])("accepts %s", (_, define) => {
  expect(Object.keys(synthesize(define).config.resource).length).toBeGreaterThan(1);
});

test("refuses a stack's misspelt option, which would leave it public, and a switch that would unguard it", () => {
  expect(() => synthesize(() => {}, { netwrok: "closed" } as object)).toThrow('"netwrok" is not an option here');
  expect(() => synthesize(() => {}, { ephemeral: "false" } as object)).toThrow(
    'ephemeral is "false"; write true or false',
  );
});

test("accepts a token for any value, and leaves none unresolved", () => {
  const { config, description } = synthesize((stack) => {
    const variable = new TerraformVariable(stack, "v", {});
    const [text, count] = [variable.stringValue, variable.numberValue];
    const events = new Namespace(stack, "events", {
      name: text,
      capacity: count,
      autoInflate: { maximum: count },
      tags: Token.asStringMap(variable.value),
      monitoring: { emails: [text] },
      network: { private: { subnetId: text } },
    });
    const capture = {
      lake: CaptureLake.fromExisting(stack, "lake", { id: text }),
      container: text,
      intervalSeconds: count,
      pathFormat: text,
    };
    const orders = events.addHub(text, { partitionCount: count, retentionDays: count, capture });
    orders
      .addConsumerGroup(text, { checkpoints: new CheckpointStore(stack, "store", { name: `${text}ckpt` }) })
      .grantReceive({ name: "reader", principalId: text });
  });
  expect(JSON.stringify([config, description])).not.toMatch(/TfToken|e\+2\d\d/);
  expect(description.namespaces[0]).toMatchObject({
    name: "(known at apply)",
    capacity: null,
    hubs: [{ partitionCount: null }],
  });
});

describe("a whole app", () => {
  const two =
    (define, props = {}) =>
    () =>
      synthesizeApp((app) => {
        for (const name of ["test", "prod"])
          define(
            new EnvironmentStack(app, name, { location: "westeurope", resourceGroup: `rg-${name}`, ...props }),
            app,
          );
      });

  test("reports the mistakes of every stack in one run", () => {
    const broken = two((stack) =>
      hub({ partitionCount: 33, retentionDays: 8 }, { name: `evhns-${stack.node.id}` })(stack),
    );
    for (const mistake of [
      "test/events/orders: partitionCount",
      "test/events/orders: retentionDays",
      "prod/events/orders: partitionCount",
    ]) {
      expect(broken).toThrow(mistake);
    }
  });

  test("refuses a global name or a state key that two environments share", () => {
    expect(two(namespace())).toThrow('prod/events: namespace "evhns-shop" is already taken by test/events');
    expect(two(lake())).toThrow('storage account "stlake" is already taken');
    expect(two(() => {}, { state: { storageAccount: "ststate", key: "shop.tfstate" } })).toThrow(
      /state "ststate\/tfstate\/shop.tfstate" is already taken/,
    );
    expect(two(() => {}, { state: { storageAccount: "ststate" } })).not.toThrow();
  });

  test("refuses a link between stacks", () => {
    let identity;
    const linked = two((stack) =>
      identity ? hub()(stack).grantSend(identity) : (identity = new WorkloadIdentity(stack, "id", { name: "id-a" })),
    );
    expect(linked).toThrow("test/id is in another stack, but every stack must plan alone");
  });

  test("lets one principal be granted in every stack", () => {
    expect(two((stack) => hub({}, { name: `evhns-${stack.node.id}` })(stack).grantSend(PRINCIPAL))).not.toThrow();
  });
});
