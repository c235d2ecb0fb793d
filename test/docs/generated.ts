import { execFileSync } from "node:child_process";
import { EVH } from "../support/project";
import { referencePage } from "./reference";
import { tiersPage } from "./tiers";

function commandsPage() {
  const help = (...args: string[]) => execFileSync(process.execPath, [EVH, ...args, "--help"], { encoding: "utf8" });
  const names = [
    ...help()
      .split("Commands:")[1]
      .matchAll(/^ {2}(?!help)([\w-]+)/gm),
  ].map(([, name]) => name);
  return `# Commands

Run them as \`npx evh <command>\`, or in this repository as \`npm run -s evh -- <command>\`. Those that need stacks find
the app through \`cdktf.json\` and synthesize it first. Results go to standard output and progress to standard error. A
mistake prints one message and exits with 1. \`npm run docs\` writes this page from \`--help\`.

${names.map((name) => `## evh ${name}\n\n\`\`\`text\n${help(name)}\`\`\``).join("\n\n")}
`;
}

/** The pages that are written from the source. */
export const GENERATED = {
  "docs/commands.md": commandsPage,
  "docs/reference.md": referencePage,
  "docs/tiers.md": tiersPage,
};
