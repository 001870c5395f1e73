import { readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { gameFolder } from "../../../testing/art.ts";
import { exampleIn } from "../../tests/manual.ts";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const EXAMPLE = exampleIn("client-module.md", "js");

/** What the manual's command says of the example, and of two copies with a slip in each. */
function complaints(hasThreeTypes: boolean): string[] {
  const modules = {
    "client.js": EXAMPLE,
    "page-slip.js": EXAMPLE.replace("page.overlay", "page.overly"),
    "three-slip.js": EXAMPLE.replace("gem.rotation", "gem.rotaton"),
  };
  const types = readFileSync(join(ROOT, "crates/rules/client/client.d.ts"));
  const folder = gameFolder({ ...modules, "types/client.d.ts": types });
  if (hasThreeTypes) symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const flags = exampleIn("client-module.md", "sh").split(" tsc ")[1].trim().split(" ");
  const paths = Object.keys(modules).map((name) => join(folder, name));
  const program = ts.createProgram(paths, { ...ts.parseCommandLine(flags).options, types: [] });
  return [...paths, join(folder, "types/client.d.ts")].flatMap((path) =>
    ts.getPreEmitDiagnostics(program, program.getSourceFile(path)).map(({ messageText }) => {
      const [word] = /'\w+'/.exec(ts.flattenDiagnosticMessageText(messageText, " ")) ?? [messageText];
      return `${basename(path)}: ${word}`;
    }),
  );
}

test("the manual's example passes the type checker with nothing installed, and a slip does not", () => {
  expect(complaints(false)).toEqual(["page-slip.js: 'overly'"]);
}, 60_000);

test("with @types/three, the use of three.js is checked too", () => {
  expect(complaints(true)).toEqual(["page-slip.js: 'overly'", "three-slip.js: 'rotaton'"]);
}, 60_000);
