/** Follows docs/tutorial-shop.md with the page's own code. */

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Client, type Vec3 } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { gameFolder, png, wav, writeFiles } from "../../../testing/art.ts";
import { BINARY } from "../../../testing/cluster.ts";
import { characterGlb } from "../../../testing/glb.ts";
import { test } from "./harness.ts";
import type { Player } from "./player.ts";

const PAGE = readFileSync(new URL("../../../docs/tutorial-shop.md", import.meta.url), "utf8");
const TILL_SECONDS = 0.37;

function code(language: string): string {
  const blocks = PAGE.split(`\`\`\`${language}\n`).slice(1);
  return blocks.map((block) => block.split("```")[0]).join("\n");
}

/** The places on the screen of its magenta pixels, or of its cyan ones. Nothing but the test's art has those colours. */
async function pixelsIn({ page }: Player, colour: "magenta" | "cyan"): Promise<Set<number>> {
  const { width, height } = page.viewportSize()!;
  const clip = { x: width / 2 - 60, y: height / 2 - 60, width: 120, height: 120 };
  const places = await page.evaluate(
    async ({ bytes, colour }) => {
      const painter = new OffscreenCanvas(120, 120).getContext("2d")!;
      painter.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      const { data } = painter.getImageData(0, 0, 120, 120);
      return [...Array(120 * 120).keys()].filter((place) => {
        const [red, green, blue] = data.subarray(place * 4);
        const [strong, weak] = colour === "magenta" ? [red, green] : [green, red];
        return Math.min(strong, blue) > 40 + 2 * weak;
      });
    },
    { bytes: [...(await page.screenshot({ clip }))], colour },
  );
  return new Set(places);
}

async function findKeeper(url: string, world: string): Promise<Vec3> {
  const client = new Client(url);
  await client.guest("Scout");
  const scout = await client.join({ world, viewDistance: 16 });
  const keeper = () => [...scout.entities.values()].find(({ type }) => type?.name === "keeper");
  await scout.until(keeper);
  const { position } = keeper()!.pose();
  scout.close();
  return position;
}

test("the second tutorial leads from a new game to a shop @main", async ({ host, join }) => {
  const [settings, script] = [code("toml"), code("luau")];
  expect((settings + script).trimEnd().split("\n").length).toBeLessThan(80);
  const game = joinPath(gameFolder({}), "shop");
  execFileSync(BINARY, ["new", game]);
  const { cluster, url, world } = await host({ game });
  const fox = await join(url, "Fox");
  await expect(fox.chat).toContainText("Find the coin");
  await fox.page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...times) {
      document.body.dataset.playedSeconds = this.buffer?.duration.toFixed(2);
      start.apply(this, times);
    };
  });

  const checks = (dark: number) => png(16, 16, (x, y) => ((x ^ y) & 4 ? [255, 0, 255] : [0, dark, dark]));
  writeFiles(game, {
    "images/crate.png": checks(255),
    "sounds/till.wav": wav({ seconds: TILL_SECONDS }),
    "models/keeper.glb": characterGlb(),
    "game.toml": `${readFileSync(joinPath(game, "game.toml"), "utf8")}\n${settings}`,
    "scripts/main.luau": script,
  });
  execFileSync(BINARY, ["check", game]);
  const { x, z } = await findKeeper(cluster.url, world);
  await cluster.admin("/api/admin/players/p1/teleport", { world_id: world, x: x - 3, z });
  await expect.poll(() => fox.read("Position")).toEqual([x - 3, 32, z]);
  await fox.face([x, 33, z]);
  await expect(fox.page.getByText("Crates for sale")).toBeVisible();
  let shirt = new Set<number>();
  await expect
    .poll(async () => (shirt = await pixelsIn(fox, "magenta")).size, "the keeper is drawn")
    .toBeGreaterThan(300);
  const moved = async () => [...(await pixelsIn(fox, "magenta"))].filter((place) => !shirt.has(place)).length;
  await expect.poll(moved, { message: "the keeper's arms sway", intervals: [130] }).toBeGreaterThan(5);

  await fox.page.keyboard.press("x");
  const shop = fox.page.getByRole("dialog", { name: "The crate shop" });
  await shop.getByLabel("How many").fill("3");
  await shop.getByRole("button", { name: "Buy" }).click();
  await expect(shop).toContainText("A crate costs 2 coins, and you have 4.");
  await expect(shop.getByRole("listitem", { name: "Wooden crate, 3" })).toBeVisible();
  await expect(fox.page.locator("body")).toHaveAttribute("data-played-seconds", String(TILL_SECONDS));
  await shop.getByRole("button", { name: "Buy" }).click();
  await expect(shop.getByRole("alert")).toHaveText("You cannot afford that.");
  await fox.page.keyboard.press("Escape");

  await fox.page.getByRole("radio", { name: "Wooden crate" }).click();
  await fox.face([x - 3, 32, z - 3]);
  await fox.click("right");
  for (const colour of ["magenta", "cyan"] as const) {
    await expect
      .poll(async () => (await pixelsIn(fox, colour)).size, `the crate has ${colour} checks`)
      .toBeGreaterThan(1000);
  }
  writeFiles(game, { "images/crate.png": checks(0) });
  await expect.poll(async () => (await pixelsIn(fox, "cyan")).size, "its new picture has none").toBe(0);
  expect((await pixelsIn(fox, "magenta")).size).toBeGreaterThan(1000);
  expect(await cluster.admin("/api/admin/game/faults")).toMatchObject({ faults: [] });
  expect(fox.loads).toBe(1);
});
