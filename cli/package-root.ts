import { dirname } from "node:path";

/** The folder that holds this package's package.json. This file and its bundle both lie one level below it. */
export function packageRoot(): string {
  return dirname(__dirname);
}
