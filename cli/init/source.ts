import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly engines: object;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

export function manifestIn(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Manifest;
}

/** How a new project gets this same package: from the tarball, git URL, version or checkout that it came from. */
export function sourceOf(root: string): { spec: string; isCheckout: boolean } {
  if (basename(dirname(root)) !== "node_modules") return { spec: `file:${root}`, isCheckout: true };
  const { name, version } = manifestIn(root);
  // `npx` keeps a package.json beside what it fetched too.
  const installer = resolve(root, "../..");
  const { dependencies, devDependencies }: Partial<Manifest> = existsSync(join(installer, "package.json"))
    ? manifestIn(installer)
    : {};
  const spec = dependencies?.[name] ?? devDependencies?.[name] ?? `^${version}`;
  return {
    spec: spec.replace(/^file:(?!\/)(.*)/, (_, path: string) => `file:${resolve(installer, path)}`),
    isCheckout: false,
  };
}
