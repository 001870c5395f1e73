import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { gameFolder, png, writeFiles } from "../../../testing/art.ts";
import { test } from "./harness.ts";

const THEMED = `
name = "Dust & <i>Iron</i>"
[theme]
tagline = "Trade and dig"
logo = "logo"
backdrop = "dunes"
font = "mono"
accent = "#702810"
panel = "#f4e8d0"
`;

test("a game's name, pictures, colours and font are on its title screen, and follow a reload @main", async ({
  host,
  visit,
}) => {
  const game = gameFolder({
    "game.toml": THEMED,
    "scripts/main.luau": "",
    "images/logo.png": png(64, 64, (x, y) => [112, 40, 16, Math.hypot(x - 32, y - 32) < 30 ? 255 : 0]),
    "images/dunes.png": png(320, 180, (x, y) =>
      y > 110 + 12 * Math.sin(x / 30) ? [210, 150, 80] : [250, 120 + y, 120],
    ),
    "fonts/mono.ttf": readFileSync(
      execFileSync("fc-match", ["--format=%{file}", "monospace:fontformat=TrueType"]),
    ),
  });
  const ada = await visit((await host({ game })).url);
  const { page } = ada;
  const loadedFonts = () =>
    page.evaluate(() => [...document.fonts].filter(({ status }) => status === "loaded").length);

  await expect(page).toHaveTitle("Dust & <i>Iron</i>");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Dust & <i>Iron</i>");
  await expect(page.getByText("Trade and dig")).toBeVisible();
  await expect(page.locator("h1 img")).toHaveJSProperty("naturalWidth", 64);
  await expect(page.locator(".title-picture")).toBeVisible();
  const play = page.getByRole("button", { name: "Play", exact: true });
  await expect(play).toHaveCSS("background-color", "rgb(112, 40, 16)");
  // The game names neither of these two: light on its dark accent, and dark on its light panel.
  await expect(play).toHaveCSS("color", "rgb(243, 247, 253)");
  await expect(page.locator("body")).toHaveCSS("color", "rgb(16, 24, 40)");
  await expect.poll(loadedFonts).toBe(1);

  await ada.play();
  await page.keyboard.press("Escape");
  const resume = page.getByRole("button", { name: "Back to the game" });
  await expect(resume).toHaveCSS("background-color", "rgb(112, 40, 16)");
  await expect(resume).toHaveCSS("font-family", /^GameFont/);

  writeFiles(game, { "game.toml": 'name = "Plain"\n[theme]\naccent = "#ffe040"' });
  await expect(page).toHaveTitle("Plain");
  await expect(resume).toHaveCSS("background-color", "rgb(255, 224, 64)");
  await expect(resume).toHaveCSS("color", "rgb(16, 24, 40)");
  await expect(page.locator("body")).toHaveCSS("color", "rgb(243, 247, 253)");
  expect(await loadedFonts()).toBe(0);
});
