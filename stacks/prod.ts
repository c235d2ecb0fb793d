import type { App } from "cdktf";
import { environment } from "./environment";
import { streams } from "./streams";

export function prod(app: App): void {
  const stack = environment(app, "prod", { network: { private: { addressSpace: "10.20.0.0/24" } }, monitoring: true });
  streams(stack, {
    shop: { capacity: 2, autoInflate: { maximum: 10 } },
    iot: { capacity: 10, autoInflate: { maximum: 20 } },
  });
}
