import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { APP } from "../support/project";
import { report, sideBySide } from "./measure";
import { project } from "./projects";

interface Shape {
  name: string;
  hubs: number;
  hubsPerNamespace: number;
  /** Senders on each hub. Each hub also has two groups and one reader. */
  senders: number;
}

const SHAPES: Shape[] = [
  { name: "10 hubs", hubs: 10, hubsPerNamespace: 10, senders: 1 },
  { name: "100 hubs", hubs: 100, hubsPerNamespace: 10, senders: 1 },
  { name: "1,000 hubs", hubs: 1000, hubsPerNamespace: 10, senders: 1 },
  { name: "600 hubs in one Premium namespace", hubs: 600, hubsPerNamespace: 600, senders: 1 },
  { name: "300 namespaces of one hub", hubs: 300, hubsPerNamespace: 1, senders: 1 },
  { name: "50 hubs with 40 senders each", hubs: 50, hubsPerNamespace: 10, senders: 40 },
];

const loops = ({ hubs, hubsPerNamespace, senders }: Shape, stack: string, namespace: string, hub: string) => `
const guid = (n: number) => "00000000-0000-4000-8000-" + String(n).padStart(12, "0");
const tier = "${hubsPerNamespace > 10 ? "Premium" : "Standard"}", capacity = ${hubsPerNamespace > 10 ? 16 : 1}, senders = ${senders};
const app = new App();
for (const env of ["dev", "staging", "prod"]) {
  ${stack}
  for (let n = 0; n < ${hubs / hubsPerNamespace}; n++) {
    const name = "evhns-" + env + n;
    ${namespace}
    for (let h = 0; h < ${hubsPerNamespace}; h++) {
      ${hub}
    }
  }
}
app.synth();
`;

const withLibrary = (shape: Shape) =>
  `import { App } from "cdktf";\nimport { EnvironmentStack, Namespace } from "cdktf-eventhubs";` +
  loops(
    shape,
    `const stack = new EnvironmentStack(app, env, { location: "westeurope", resourceGroup: "rg-" + env });`,
    `const namespace = new Namespace(stack, name, { name, tier, capacity });`,
    `const hub = namespace.addHub("hub" + h, { partitionCount: 4, retentionDays: 1 });
      hub.addConsumerGroup("audit");
      hub.addConsumerGroup("billing").grantReceive({ name: "billing", principalId: guid(0) });
      for (let s = 1; s <= senders; s++) hub.grantSend({ name: "sender" + s, principalId: guid(s) });`,
  );

const BINDINGS = {
  AzurermProvider: "provider",
  ResourceGroup: "resource-group",
  EventhubNamespace: "eventhub-namespace",
  Eventhub: "eventhub",
  EventhubConsumerGroup: "eventhub-consumer-group",
  RoleAssignment: "role-assignment",
};

const byHand = (shape: Shape) =>
  `import { App, TerraformStack } from "cdktf";\n` +
  Object.entries(BINDINGS)
    .map(([name, file]) => `import { ${name} } from "@cdktf/provider-azurerm/lib/${file}";\n`)
    .join("") +
  loops(
    shape,
    `const stack = new TerraformStack(app, env);
  new AzurermProvider(stack, "azure", { features: [{}] });
  const group = new ResourceGroup(stack, "group", { name: "rg-" + env, location: "westeurope" });`,
    `const namespace = new EventhubNamespace(stack, name, { name, sku: tier, capacity, location: group.location, resourceGroupName: group.name });`,
    `const id = name + "-" + h;
      const hub = new Eventhub(stack, id, { name: "hub" + h, namespaceId: namespace.id, partitionCount: 4, messageRetention: 1 });
      for (const reader of ["audit", "billing"]) {
        new EventhubConsumerGroup(stack, id + reader, { name: reader, eventhubName: hub.name, namespaceName: namespace.name, resourceGroupName: group.name });
      }
      for (let s = 0; s <= senders; s++) {
        new RoleAssignment(stack, id + "-role" + s, { scope: hub.id, principalId: guid(s), roleDefinitionName: "Azure Event Hubs Data " + (s ? "Sender" : "Receiver") });
      }`,
  );

const STOCK_SETTINGS = {
  target: "ES2018",
  module: "CommonJS",
  strict: true,
  inlineSourceMap: true,
  skipLibCheck: true,
  types: ["node"],
  ignoreDeprecations: "6.0",
};

export function run() {
  const rows = SHAPES.map((shape) => {
    const contender = (command: string, files: Record<string, string>) => {
      const cwd = project(files);
      return { command, cwd, before: () => appendFileSync(join(cwd, "main.ts"), "// edited\n") };
    };
    const [stock, ours] = sideBySide(
      [
        contender("npx ts-node main.ts", {
          "main.ts": byHand(shape),
          "tsconfig.json": JSON.stringify({ compilerOptions: STOCK_SETTINGS }),
        }),
        contender(APP, { "main.ts": withLibrary(shape) }),
      ],
      shape.hubs > 10 ? 3 : 9,
    );
    const cost = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
    return [shape.name, cost(stock), cost(ours), (stock.seconds / ours.seconds).toFixed(1)];
  });
  report("Synthesis of three stacks, straight after an edit", [
    ["each stack", "stock template", "cdktf-eventhubs", "times as fast"],
    ...rows,
  ]);
}
