/** The SDK in Chromium, on empty pages. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "@playwright/test";
import { build, type Rollup } from "vite";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { launchOptions } from "../../../../web/tests/chromium.js";

/** For the tests of one file. Each page has the SDK as the global `sdk`. */
export function usePages() {
  let bundle: string;
  let browser: Browser;
  const sites = [0, 1].map(() => createServer((_, response) => response.end("<!doctype html>")));
  const origin = (site: number) => `http://127.0.0.1:${(sites[site].address() as AddressInfo).port}`;

  beforeAll(async () => {
    const entry = fileURLToPath(new URL("../../src/index.ts", import.meta.url));
    const lib = { entry, name: "sdk", formats: ["iife" as const] };
    const built = await build({ configFile: false, logLevel: "warn", build: { lib, write: false } });
    bundle = (built as Rollup.RollupOutput[])[0].output[0].code;
    await Promise.all(sites.map((site) => once(site.listen(0, "127.0.0.1"), "listening")));
    browser = await chromium.launch(launchOptions);
  });

  afterAll(async () => {
    await browser?.close();
    sites.forEach((site) => site.close());
  });

  /** `errors` gathers its console errors, uncaught exceptions and unhandled rejections. */
  async function visit(site: number): Promise<{ page: Page; errors: unknown[] }> {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
    await page.goto(origin(site));
    await page.addScriptTag({ content: bundle });
    return { page, errors };
  }

  return { origin, visit };
}
