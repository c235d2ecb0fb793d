import { writeFileSync } from "node:fs";
import { GENERATED } from "./generated";

for (const [path, page] of Object.entries(GENERATED)) writeFileSync(path, page());
