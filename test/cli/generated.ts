import { Construct } from "constructs";
import * as library from "cdktf-eventhubs";
import { transformSync } from "esbuild";

/** Runs generated code inside `stack`, in place of its own app, so that many programs can share one plan. */
export function runInside(stack: Construct, code: string) {
  const modules = {
    cdktf: {
      App: class {
        synth() {}
      },
    },
    "cdktf-eventhubs": {
      ...library,
      EnvironmentStack: function () {
        return new Construct(stack, `program${stack.node.children.length}`);
      },
    },
  };
  new Function("require", transformSync(code, { loader: "ts", format: "cjs" }).code)((name) => modules[name]);
}
