import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "@playwright/test";
import { build, type Rollup } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { launchOptions } from "../../../../web/tests/chromium.js";
import type * as Sdk from "../../src/index.js";
import { BRICK, enter } from "./players.js";

declare const sdk: typeof Sdk;

let bundle: string;
let browser: Browser;
let cluster: Cluster;
/** Two origins that serve an empty page, of which the cluster allows the first. */
const sites = [0, 1].map(() => createServer((_, response) => response.end("<!doctype html>")));
const origin = (site: number) => `http://127.0.0.1:${(sites[site].address() as AddressInfo).port}`;

beforeAll(async () => {
  const entry = fileURLToPath(new URL("../../src/index.ts", import.meta.url));
  const lib = { entry, name: "sdk", formats: ["iife" as const] };
  const built = await build({ configFile: false, logLevel: "warn", build: { lib, write: false } });
  bundle = (built as Rollup.RollupOutput[])[0].output[0].code;
  await Promise.all(sites.map((site) => once(site.listen(0, "127.0.0.1"), "listening")));
  cluster = await Cluster.serve({ args: ["--cors-origins", origin(0)] });
  browser = await chromium.launch(launchOptions);
});

afterAll(async () => {
  await Promise.all([browser?.close(), cluster?.stop()]);
  sites.forEach((site) => site.close());
});

async function visit(site: number): Promise<Page> {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(origin(site));
  await page.addScriptTag({ content: bundle });
  return page;
}

test("a page from an origin that is not allowed gets nothing", async () => {
  const page = await visit(1);
  const code = await page.evaluate(
    (url) => new sdk.Client(url).guest().catch((error) => error.code),
    cluster.url,
  );
  expect(code).toBe("network");
});

test("a page from an allowed origin plays, and comes back from a freeze that outlasts its connection", async () => {
  const world = await cluster.flatWorld();
  const bo = await enter(cluster.url, world, "Bo");
  const page = await visit(0);
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  const ada = await page.evaluateHandle(
    async ([url, world]) => {
      await new sdk.Client(url, { storage: localStorage }).guest("Ada");
      const session = await new sdk.Client(url, { storage: localStorage }).join({ world, viewDistance: 16 });
      await session.until(() => session.blocks.missing === 0);
      const reasons: string[] = [];
      session.on("status", (status) => "reason" in status && reasons.push(status.reason.code));
      return { session, reasons };
    },
    [cluster.url, world],
  );
  await bo.until(() => [...bo.entities.values()].some(({ name }) => name === "Ada"));

  // The debugger stops the page's thread as a browser stops a frozen tab's. The server waits 15 s.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Debugger.enable");
  await Promise.all([
    new Promise((resolve) => devtools.once("Debugger.paused", resolve)),
    devtools.send("Debugger.pause"),
  ]);
  let ticks = 0;
  bo.on("tick", () => ticks++);
  await bo.until(() => ticks > 17 * 20);
  const cell = { x: 6, y: 32, z: 4 };
  await bo.placeBlock(cell, BRICK);
  await devtools.send("Debugger.resume");

  const reasons = await ada.evaluate(async ({ session, reasons }, cell) => {
    await session.until(() => session.blocks.get(cell) !== 0);
    await session.removeBlock(cell);
    return reasons;
  }, cell);
  await bo.until(() => bo.blocks.get(cell) === 0);
  expect(reasons).toEqual(["silent"]);
  expect(errors).toEqual([]);
});
