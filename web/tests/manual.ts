/** Reads the examples of the manual, so that tests run what readers see. */

import { readFileSync } from "node:fs";

/** The first block of code in that language, on a page of `docs/`. */
export function exampleIn(page: string, language: string): string {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const example = new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(text)?.[1];
  if (!example) throw new Error(`${page} has no example in ${language}`);
  return example;
}
