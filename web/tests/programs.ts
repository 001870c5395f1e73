/** Finds the machine's own browsers. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path in the environment `variable`, or else the first of `names` on PATH. */
export function findProgram(names: string[], variable: string): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find(existsSync);
  if (!found) throw new Error(`no ${names[0]} on PATH: install it, or set ${variable} to the browser's path`);
  return found;
}
