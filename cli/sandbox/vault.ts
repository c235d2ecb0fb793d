import { randomUUID } from "node:crypto";
import type { Answer, Request } from "./resource-manager";
import { Refusal } from "./store";

/** The secrets of every key vault, which live on the vault's own host and not in Resource Manager. */
export class Vaults {
  readonly secrets = new Map<string, object>();

  answer({ method, host, path, body }: Request): Answer {
    const [, collection, name] = path.split("/");
    const url = `https://${host}/secrets/${name}`;
    if (collection === "deletedsecrets" && method === "DELETE") return { status: 204 };
    if (collection === "secrets" && method === "PUT")
      this.secrets.set(url, { ...body, id: `${url}/${randomUUID().replaceAll("-", "")}` });
    const secret = collection === "secrets" && this.secrets.get(url);
    if (!secret) throw new Refusal(404, "SecretNotFound", `${url} does not exist.`);
    if (method === "DELETE") this.secrets.delete(url);
    return { status: 200, body: secret };
  }
}
