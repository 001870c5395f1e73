/**
 * Opens the game in a fresh Chromium, presses Play at once, and prints as JSON how long it took to stand on
 * terrain, what was downloaded and how fast chunks were meshed. Run it with `npm run -s bench --workspace web`.
 */

import { chromium, type Page } from "@playwright/test";
import { Cluster } from "../../testing/cluster.ts";
import { launchOptions } from "../../web/tests/chromium.ts";

const RUNS = 3;
const TIMEOUT_MS = 120_000;
/** The view counts as loaded once no chunk has been fetched or meshed for this long. */
const QUIET_MS = 3000;

function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(2));
}

/** Bytes as they crossed the socket, so after compression and with their headers. */
function countBytes(page: Page) {
  const bytes = { page: 0, chunks: 0, api: 0, socket: 0 };
  page.on("requestfinished", async (request) => {
    const path = new URL(request.url()).pathname;
    const kind = path.endsWith("/chunks") ? "chunks" : path.startsWith("/api/") ? "api" : "page";
    const sizes = await request.sizes().catch(() => undefined);
    if (sizes) bytes[kind] += sizes.responseHeadersSize + sizes.responseBodySize;
  });
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => (bytes.socket += payload.length)),
  );
  return bytes;
}

async function visit(url: string, graphics: string) {
  const browser = await chromium.launch(launchOptions);
  try {
    const page = await browser.newPage({ viewport: { width: 800, height: 450 } });
    page.setDefaultTimeout(TIMEOUT_MS);
    await page.addInitScript(`localStorage.setItem("hexshard:preferences", "graphics=${graphics}")`);
    const bytes = countBytes(page);
    await page.goto(url, { waitUntil: "commit" });
    await page.getByRole("button", { name: "Play", exact: true }).click();
    const standing = await page.waitForFunction(
      () => performance.getEntriesByName("standing on terrain")[0]?.startTime,
    );
    await page.waitForFunction((quietMs) => {
      const work = performance.getEntries().filter(({ name }) => /^mesh chunk$|\/chunks$/.test(name));
      return work.every(({ startTime, duration }) => startTime + duration < performance.now() - quietMs);
    }, QUIET_MS);
    // Chunks with nothing to draw would flatter the figure.
    const meshMs = await page.evaluate(() =>
      (performance.getEntriesByName("mesh chunk") as PerformanceMeasure[])
        .filter(({ detail }) => detail.triangles > 0)
        .map(({ duration }) => duration),
    );
    return { standingMs: await standing.jsonValue(), bytes: { ...bytes }, meshMs };
  } finally {
    await browser.close();
  }
}

async function measure(url: string, graphics: string) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await visit(url, graphics));
  const totals = runs.map(({ bytes }) => ({ total: Object.values(bytes).reduce((a, b) => a + b), ...bytes }));
  const meshMs = runs.flatMap((run) => run.meshMs);
  return {
    open_to_standing_ms: runs.map(({ standingMs }) => Math.round(standingMs)),
    bytes_loaded: totals.toSorted((a, b) => b.total - a.total)[0],
    mesh_ms: {
      chunks: meshMs.length,
      mean: Number((meshMs.reduce((a, b) => a + b) / meshMs.length).toFixed(2)),
      p50: percentile(meshMs, 0.5),
      p99: percentile(meshMs, 0.99),
      max: percentile(meshMs, 1),
    },
  };
}

const cluster = await Cluster.serve();
try {
  const { id } = await cluster.admin<{ id: string }>("/api/admin/worlds", { name: "Benchmark", seed: 7 });
  const url = `${cluster.url}/?world=${id}`;
  // `high` sees furthest, so it is the most that any player downloads, whatever GPU this machine has.
  console.log(
    JSON.stringify({ auto: await measure(url, "auto"), high: await measure(url, "high") }, null, 2),
  );
} finally {
  await cluster.stop();
}
