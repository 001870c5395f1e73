import { expect } from "@playwright/test";
import { type Site, test } from "./harness.ts";
import type { Player } from "./player.ts";

const NAME = "<script>alert(1)</script>";
const SMALL = { viewport: { width: 560, height: 360 } };

const press = ({ page }: Player, name: string) => page.getByRole("button", { name, exact: true }).click();

async function grant({ cluster }: Site, name: string, amount: number) {
  const { players } = await cluster.admin<{ players: { player_id: string }[] }>(
    `/api/admin/players?search=${name}`,
  );
  await cluster.admin("/api/admin/credits/grant", { player_id: players[0].player_id, amount });
}

async function visitZone(player: Player) {
  await press(player, "Visit");
  await expect(player.page.locator("#zone-name")).toHaveText(NAME);
  await expect(player.detail("Position")).toHaveText(/, 0\.0, /);
  await expect(player.page.getByText("Loading the land")).toBeHidden();
}

test("a player buys a zone and lets a part of it, and another rents that and builds there", async ({
  host,
  join,
}) => {
  const site = await host();
  const ada = await join(site.url, "Ada", SMALL);
  ada.expectedErrors.push(/status of 402/);
  await ada.page.keyboard.press("z");
  await press(ada, "Buy a zone");
  await ada.page.getByRole("textbox", { name: "Name", exact: true }).fill(NAME);
  await press(ada, "Buy");
  await press(ada, "Yes, buy");
  await expect(ada.page.getByText("You do not have enough credits.")).toBeVisible();
  await grant(site, "Ada", 100);
  await press(ada, "Buy");
  await press(ada, "Yes, buy");
  await visitZone(ada);

  await ada.face([29.5, 0, 32.5]);
  await ada.click("right");
  await expect(ada.page.locator("#placer")).toHaveText("Placed by Ada");
  await press(ada, NAME);
  await press(ada, "Pick corners in the game");
  await ada.face([34.5, 0, 30.5]);
  await ada.click("right");
  await ada.face([36.5, 0, 34.5]);
  await ada.click("right");
  await expect(ada.page.getByLabel("Opposite corner z")).toHaveValue("34");
  await ada.page.getByRole("textbox", { name: "Name", exact: true }).fill("Stall");
  await ada.page.getByLabel("Rent in credits").fill("40");
  await press(ada, "Create sub-zone");
  await expect(ada.page.getByText("3 × 5 m, 8 m high, from 34, 0, 30")).toBeVisible();

  const bo = await join(site.url, "Bo", SMALL);
  await grant(site, "Bo", 50);
  await bo.page.keyboard.press("z");
  await expect(bo.page.locator(".rows .title")).toHaveText(NAME);
  await visitZone(bo);
  await bo.face([35.5, 0, 32.5]);
  await bo.click("right");
  await expect(bo.page.getByText("You may not build here.")).toBeVisible();
  await press(bo, "Stall: for rent");
  await press(bo, "Rent");
  await press(bo, "Yes, rent");
  await expect(bo.page.getByText("rented by you")).toBeVisible();
  await press(bo, "Wallet");
  await expect(bo.page.getByRole("listitem").filter({ hasText: "Rent paid" })).toContainText("−40");
  await press(bo, "Back to the game");
  await expect(bo.page.locator("#sub-zone")).toHaveText("Stall: you may build");
  await bo.click("right");

  await press(ada, "Wallet");
  await expect(ada.page.getByRole("heading", { name: "38 credits" })).toBeVisible();
  await expect(ada.page.getByText("Rent from Bo")).toBeVisible();
  await press(ada, "Back to the game");
  await ada.face([35.5, 0.5, 32.5]);
  await expect(ada.page.locator("#placer")).toHaveText("Placed by Bo");
  await press(bo, "Back to the world");
  await expect(bo.page.locator("#map-caption")).toBeVisible();
  expect([ada.loads, bo.loads]).toEqual([1, 1]);
});
