import { expect } from "@playwright/test";
import type { Cluster } from "../../../testing/cluster.ts";
import { bazaar } from "./bazaar.ts";
import { test } from "./harness.ts";
import { layoutFaults, SCREENS } from "./layout.ts";
import type { Player } from "./player.ts";

const SMALLEST = SCREENS.slice(0, 2);

async function visitOwnZone(cluster: Cluster, { page }: Player): Promise<void> {
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const { players } = await cluster.admin<{ players: { player_id: string }[] }>("/api/admin/players");
  await cluster.admin("/api/admin/credits/grant", { player_id: players[0].player_id, amount: 100 });
  await page.keyboard.press("z");
  await press("Buy a zone");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("A zone with rather a long name");
  for (const name of ["Buy", "Yes, buy", "Visit"]) await press(name);
  await expect(page.locator("#zone-name")).toContainText("long name");
  await expect(page.getByText("Loading the land")).toBeHidden();
}

test("no part of the HUD covers another, and every control is in reach, at six sizes @main", async ({
  host,
  join,
}) => {
  const { cluster, url } = await host({ game: bazaar(), world: { rings: 0 } });
  const fox = await join(url, "Fox");
  const { page } = fox;
  const fits = async (what: string, screens: typeof SCREENS) => {
    for (const screen of screens) {
      await page.setViewportSize(screen);
      await expect.poll(() => layoutFaults(page), `${what} at ${screen.width}×${screen.height}`).toEqual([]);
    }
  };
  /** With the chat shut, and then open. */
  const hudFits = async (what: string) => {
    await fits(what, SCREENS);
    await page.keyboard.press("Enter");
    await fits(`${what} and chat`, SCREENS);
    await page.keyboard.press("Escape");
  };

  await fox.say("/loot");
  await fox.say("/crowd");
  await expect(page.getByRole("button", { name: /^Press / })).toHaveCount(9);
  await fox.face([23, 33.6, 4]);
  await expect(page.getByLabel("In front of you")).toContainText(/Health: 400.*3 Gold coin.*Get in/s);
  await expect(page.getByText("This is the edge of the world.")).toBeVisible();
  await expect(page.getByLabel("Ammunition")).toBeVisible();
  await expect(page.getByRole("radio")).toHaveCount(12);
  await hudFits("a mouse");

  await page.evaluate(() => dispatchEvent(new Event("touchstart")));
  for (const name of ["Fire", "Reload", "Crouch", "Wave", "Find loot"]) {
    await expect(page.getByRole("button", { name, exact: true })).toBeVisible();
  }
  await hudFits("touch");
  await page.keyboard.press("Enter");
  await page.keyboard.type("half a line");
  await page.getByLabel("Message").blur();
  await fits("a waiting line", SMALLEST);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");

  for (const [key, shown] of [
    ["m", "#large-map"],
    ["n", ".inventory"],
    ["b", "#orders"],
    ["F1", ".usages"],
    ["Escape", "#menu"],
  ]) {
    await page.keyboard.press(key);
    await expect(page.locator(shown)).toBeVisible();
    await fits(shown, SMALLEST);
    await page.keyboard.press(key);
    await expect(page.locator(shown)).toBeHidden();
  }

  await page.keyboard.press("x");
  await expect(page.getByRole("button", { name: "Get out" })).toBeVisible();
  await fits("riding", SMALLEST);

  await test.step("an owned zone's buttons, its colour and flight", async () => {
    await page.keyboard.press("x");
    await visitOwnZone(cluster, fox);
    await page.keyboard.press("g");
    await expect(page.getByRole("button", { name: "Sink" })).toBeVisible();
    await expect(page.getByRole("radio", { name: /^Colour/ })).toBeVisible();
    await fits("a zone", SMALLEST);
    await page.keyboard.press("n");
    await page.getByRole("option", { name: "Slate" }).click();
    await page.getByRole("button", { name: "Hold" }).click();
    await expect(page.locator("#held-name")).toHaveText("Slate");
  });

  await test.step("the check itself finds a covered control", async () => {
    await page
      .locator("#corner")
      .evaluate((corner) => Object.assign(corner.style, { position: "fixed", left: "8px" }));
    expect((await layoutFaults(page)).join()).toMatch(/open-menu overlaps .*open-menu is covered/);
  });
});
