import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { compileFunction } from "node:vm";

const entry = resolve(process.argv[2] ?? "main.ts");
process.env.ESBUILD_WORKER_THREADS = "0";
void import("esbuild").then(({ buildSync }) => {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    packages: "external",
    tsconfigRaw: {},
    write: false,
  });
  const app = compileFunction(outputFiles[0]?.text ?? "", ["require", "module", "exports", "__filename", "__dirname"], {
    filename: entry,
  }) as (...args: unknown[]) => void;
  app(createRequire(entry), {}, {}, entry, dirname(entry));
});
