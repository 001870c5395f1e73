/** How the tests and the page benchmark start the machine's own Chromium. */

import type { LaunchOptions } from "@playwright/test";
import { findProgram } from "./programs.ts";

export const launchOptions: LaunchOptions = {
  executablePath: findProgram(["chromium", "chromium-browser"], "CHROMIUM"),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    // WebGL in software, where there is no GPU.
    "--enable-unsafe-swiftshader",
  ],
};
