import { createHash } from "node:crypto";

/** Hex digits that keep a shortened name unique. Users' state holds such names. */
export function digestOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}
