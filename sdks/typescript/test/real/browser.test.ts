import { afterAll, beforeAll, expect, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import type * as Sdk from "../../src/index.js";
import { usePages } from "./pages.js";
import { BRICK, enter } from "./players.js";

declare const sdk: typeof Sdk;

const { origin, visit } = usePages();
let cluster: Cluster;
beforeAll(async () => void (cluster = await Cluster.serve({ args: ["--cors-origins", origin(0)] })));
afterAll(() => cluster?.stop());

test("a page from an origin that is not allowed gets nothing", async () => {
  const { page } = await visit(1);
  const code = await page.evaluate(
    (url) => new sdk.Client(url).guest().catch((error) => error.code),
    cluster.url,
  );
  expect(code).toBe("network");
});

test.each(["websocket", "webtransport"] as const)(
  "a page from an allowed origin plays over %s, and comes back from a freeze that outlasts its connection",
  async (transport) => {
    const world = await cluster.flatWorld();
    const bo = await enter(cluster.url, world, `Bo ${transport}`);
    const { page, errors } = await visit(0);
    const ada = await page.evaluateHandle(
      async ([url, world, transport]) => {
        await new sdk.Client(url, { storage: localStorage }).guest(`Ada ${transport}`);
        const session = await new sdk.Client(url, { storage: localStorage }).join({
          world,
          transport,
          viewDistance: 16,
        });
        await session.until(() => session.blocks.missing === 0);
        const reasons: string[] = [];
        session.on("status", (status) => "reason" in status && reasons.push(status.reason.code));
        return { session, reasons };
      },
      [cluster.url, world, transport] as const,
    );
    await bo.until(() => [...bo.entities.values()].some(({ name }) => name === `Ada ${transport}`));

    // The debugger stops the page's thread as a browser stops a frozen tab's. The server waits 15 s.
    // It stops at a statement, because Chromium may accept `Debugger.pause` on a page that reads
    // WebTransport and then never pause.
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Debugger.enable");
    const paused = new Promise((resolve) => devtools.once("Debugger.paused", resolve));
    const resumed = devtools.send("Runtime.evaluate", { expression: "debugger" });
    await paused;
    let ticks = 0;
    bo.on("tick", () => ticks++);
    await bo.until(() => ticks > 17 * 20);
    const cell = { x: 6, y: 32, z: 4 };
    await bo.placeBlock(cell, BRICK);
    await devtools.send("Debugger.resume");
    await resumed;

    const reasons = await ada.evaluate(async ({ session, reasons }, cell) => {
      await session.until(() => session.blocks.get(cell) !== 0);
      await session.removeBlock(cell);
      return reasons;
    }, cell);
    await bo.until(() => bo.blocks.get(cell) === 0);
    expect(reasons).toEqual(["silent"]);
    expect(errors).toEqual([]);
  },
);
