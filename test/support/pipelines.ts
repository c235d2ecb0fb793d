import { readFileSync } from "node:fs";
import { parse } from "yaml";

export const readYaml = (file: string) => parse(readFileSync(file, "utf8"));

/** Every object in a document, at any depth. */
export const nodesOf = (node: any): any[] =>
  typeof node === "object" && node !== null ? [node, ...Object.values(node).flatMap(nodesOf)] : [];

/** The arguments for bash that run a pipeline's first step with this id or name, as its host would. */
export function stepOf(file: string, id: string, job?: string) {
  const document = readYaml(file);
  const within = job ? (document.jobs[job] ?? document.jobs.find((each) => each.job === job)) : document;
  const step = nodesOf(within).find((node) => (node.run && node.id === id) || (node.bash && node.name === id));
  return step.run ? ["-e", "-c", step.run] : ["-c", step.bash];
}
