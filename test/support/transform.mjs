import { transformSync } from "esbuild";

export default {
  process: (source, sourcefile) =>
    transformSync(source, {
      sourcefile,
      loader: "ts",
      format: "cjs",
      target: "node20",
      sourcemap: "inline",
      supported: { "dynamic-import": false },
    }),
};
