/** How the tests and the page benchmark start the machine's own Chromium. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) =>
    folders.map((dir) => join(dir, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("no chromium on PATH: install it, or set CHROMIUM to the browser's path");
  return found;
}

export const launchOptions: LaunchOptions = {
  executablePath: findChromium(),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    // WebGL in software, where there is no GPU.
    "--enable-unsafe-swiftshader",
  ],
};
