import type { App } from "cdktf";
import { environment } from "./environment";
import { streams } from "./streams";

export function staging(app: App): void {
  const stack = environment(app, "staging");
  streams(stack, { shop: { capacity: 1, autoInflate: { maximum: 4 } } });
}
