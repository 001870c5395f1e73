/**
 * Visits a game with 50 MB of art twice, in one Chromium profile that is closed in between. Prints as JSON what had been
 * downloaded when the player first stood on terrain, and what art the second visit fetched again. A proxy counts the
 * bytes, so what the browser's cache serves is not among them. Run it with `npm run -s bench:art --workspace web`.
 */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ArtFile, Client } from "@hexshard/sdk";
import { chromium } from "@playwright/test";
import { gameFolder } from "../../testing/art.ts";
import { Cluster } from "../../testing/cluster.ts";
import { type Delivery, PrefixProxy } from "../../testing/proxy.ts";
import { launchOptions } from "../../web/tests/chromium.ts";
import { artGame } from "./art-game.ts";

const TIMEOUT_MS = 120_000;
/** A visit ends once no art has come for this long. */
const QUIET_MS = 15_000;
const FILES = "/api/game/files/";

const isArt = ({ path }: Delivery) => path.startsWith(FILES);
const total = (sized: { bytes: number }[]) => sized.reduce((sum, { bytes }) => sum + bytes, 0);

async function visit(proxy: PrefixProxy, world: string, profile: string) {
  const viewport = { width: 800, height: 450 };
  const browser = await chromium.launchPersistentContext(profile, { ...launchOptions, viewport });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(TIMEOUT_MS);
    // WebTransport would go round the proxy, and `high` sees furthest.
    await page.addInitScript(`delete globalThis.WebTransport;
      localStorage.setItem("hexshard:preferences", "graphics=high")`);
    await page.goto(`${proxy.url}/?world=${world}`);
    await page.getByRole("button", { name: "Play", exact: true }).click();
    const mark = await page.waitForFunction(
      () => performance.getEntriesByName("standing on terrain")[0]?.startTime,
    );
    const stoodAt = (await page.evaluate(() => performance.timeOrigin)) + (await mark.jsonValue());
    // From behind, the player's own model is drawn.
    await page.keyboard.press("v");
    const lastArtAt = () => Math.max(stoodAt, proxy.deliveries.findLast(isArt)?.at ?? 0);
    while (Date.now() < lastArtAt() + QUIET_MS) await sleep(500);
    const deliveries = proxy.deliveries.splice(0);
    return { deliveries, beforeStanding: deliveries.filter(({ at }) => at <= stoodAt) };
  } finally {
    await browser.close();
  }
}

async function measure(proxy: PrefixProxy, world: string, profile: string) {
  const files = [...(await new Client(proxy.url).game()).presentation.files.values()];
  proxy.deliveries.length = 0;
  const first = await visit(proxy, world, profile);
  const second = await visit(proxy, world, profile);
  const bytesOf = ({ id }: ArtFile, deliveries: Delivery[]) =>
    total(deliveries.filter(({ path }) => path === FILES + id));
  const pathsIn = (deliveries: Delivery[]) =>
    files.filter((file) => bytesOf(file, deliveries) > 0).map(({ path }) => path);
  return {
    art: { files: files.length, bytes: total(files) },
    first_visit: {
      bytes_at_standing: total(first.beforeStanding),
      art_bytes_at_standing: total(first.beforeStanding.filter(isArt)),
      art_at_standing: pathsIn(first.beforeStanding),
      art_bytes: total(first.deliveries.filter(isArt)),
      art_not_fetched_whole: files
        .filter((file) => bytesOf(file, first.deliveries) < file.bytes)
        .map(({ path }) => path),
    },
    second_visit: {
      bytes_at_standing: total(second.beforeStanding),
      art_bytes: total(second.deliveries.filter(isArt)),
      art_fetched: pathsIn(second.deliveries),
    },
  };
}

const proxy = await new PrefixProxy().start();
const cluster = await Cluster.serve({ args: ["--game", gameFolder(artGame()), "--advertise", proxy.url] });
const profile = await mkdtemp(join(tmpdir(), "hexshard-profile-"));
try {
  proxy.port = Number(new URL(cluster.url).port);
  const { id } = await cluster.admin<{ id: string }>("/api/admin/worlds", { name: "Benchmark", seed: 7 });
  console.log(JSON.stringify(await measure(proxy, id, profile), null, 2));
} finally {
  proxy.stop();
  await cluster.stop();
  await rm(profile, { recursive: true, force: true });
}
