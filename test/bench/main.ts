const BENCHMARKS: Record<string, () => Promise<{ run(): unknown }>> = {
  synthesis: () => import("./synthesis"),
  commands: () => import("./commands"),
  review: () => import("./review"),
  scaling: () => import("./scaling"),
};

async function main() {
  const chosen = process.argv.slice(3);
  for (const [name, load] of Object.entries(BENCHMARKS)) {
    if (chosen.length === 0 || chosen.includes(name)) await (await load()).run();
  }
}

void main();
