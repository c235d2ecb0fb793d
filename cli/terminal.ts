/** Users' text for a terminal: control, line-break and direction characters are shown, not obeyed. */
export function plain(text: string): string {
  return text.replace(
    // Pipeline runners obey `##[` and `##vso[` anywhere in a line of their log.
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]|#(?=#(?:vso)?\[)/giu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Rows in aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(plain));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const align = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => align(row).trimEnd()).join("\n");
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

/** A plan as Terraform prints it, without its line for each resource that it read. */
export function withoutRefreshes(plan: string): string {
  return plan.replace(/^.*: (Refreshing state|Reading|Read complete).*\n/gm, "");
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function progress(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

/** Runs a long step, saying on standard error that it began, and every ten seconds that it still runs. */
export async function step<T>(title: string, work: () => Promise<T>): Promise<T> {
  const began = Date.now();
  progress(`${title}...`);
  const ticker = setInterval(() => progress(`${title}... ${Math.round((Date.now() - began) / 1000)} s`), 10_000);
  try {
    return await work();
  } finally {
    clearInterval(ticker);
  }
}
