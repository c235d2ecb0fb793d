// The `app` command of cdktf.json: runs a TypeScript app with no type check and no files in between.
import { createRequire, SourceMap, type SourceMapPayload } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { compileFunction } from "node:vm";
import type { OutputFile } from "esbuild";

const entry = resolve(process.argv[require.main === module ? 2 : 1] ?? "main.ts");

async function bundle(sourcemap: boolean): Promise<OutputFile[]> {
  // One build does not repay the start of a worker thread.
  process.env.ESBUILD_WORKER_THREADS = "0";
  const { buildSync } = await import("esbuild");
  return buildSync({
    entryPoints: [entry],
    outfile: entry.replace(/\.\w+$/, ".bundle.js"),
    bundle: true,
    platform: "node",
    packages: "external",
    external: ["cdktf-eventhubs"],
    sourcemap: sourcemap && "external",
    logLevel: "error",
    write: false,
  }).outputFiles;
}

/** A stack trace that points into the user's files. It is worked out only on failure. */
async function traceOf(error: Error): Promise<string> {
  const [{ text = "" } = {}] = await bundle(true);
  const map = new SourceMap(JSON.parse(text) as SourceMapPayload);
  return String(error.stack).replace(/\(bundle\):(\d+):(\d+)/g, (frame, line: string, column: string) => {
    const origin = map.findEntry(Number(line) - 1, Number(column) - 1);
    if (!("originalSource" in origin)) return frame;
    return `${relative(".", resolve(dirname(entry), origin.originalSource))}:${origin.originalLine + 1}`;
  });
}

async function report(error: unknown): Promise<void> {
  process.exitCode = 1;
  if (!(error instanceof Error)) return console.error(error);
  // esbuild has already said what is wrong.
  if ("errors" in error && error.message.startsWith("Build failed")) return;
  const mistakes = /^Validation failed.*\n([^]*)\n\s*If you wish to ignore/.exec(error.message)?.[1];
  console.error(
    mistakes
      ? mistakes
          .trimEnd()
          .replace(/^ *\[([^\]]*)\] (\S+: )?/gm, (_, stack: string, path?: string) => path ?? `${stack}: `)
      : await traceOf(error),
  );
}

async function main(): Promise<void> {
  const [{ text = "" } = {}] = await bundle(false);
  // CDKTF records a whole stack trace for every nested block and token: a quarter of the time and memory, never shown.
  Error.captureStackTrace = () => {};
  const app = compileFunction(text, ["require", "module", "exports", "__filename", "__dirname"], {
    filename: "(bundle)",
  });
  Reflect.apply(app, undefined, [createRequire(entry), {}, {}, entry, dirname(entry)]);
}

main().catch(report);
