import { unwrap } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { addTwoGames } from "../../../testing/two-games.ts";
import { test } from "./harness.ts";

test("on a phone, an operator runs the worlds of two games, from creation to deletion", async ({
  desk,
  page,
}) => {
  desk.expectedErrors.push(/status of 409/);
  const { hall } = await addTwoGames(desk.cluster);
  const card = (name: string) => page.getByRole("region", { name, exact: true });
  const typeName = (name: string) => desk.dialog.getByLabel("Type the world's name").fill(name);
  await page.setViewportSize({ width: 390, height: 800 });
  await desk.signIn("#/worlds");
  await expect(card("Hall").getByRole("button", { name: /Make default|Delete/ })).toHaveCount(0);

  await page.getByRole("button", { name: "Create world" }).click();
  await expect(desk.dialog.getByLabel("Game").getByRole("option")).toHaveText(["Lobby", "Frontier", "War"]);
  await desk.dialog.getByLabel("Game").selectOption("War");
  await desk.dialog.getByLabel("Name").fill("Front");
  await desk.confirm("Create world");
  await expect(desk.dialog.getByRole("alert")).toContainText("Front");
  await desk.dialog.getByLabel("Name").fill("Flank");
  await desk.confirm("Create world");
  await expect(desk.fact("Game", card("Flank"))).toHaveText("War");
  await desk.act("Rename", { Name: "Second front" }, card("Front"));
  await desk.act("Admit by portal only", {}, card("Second front"));
  await expect(desk.fact("Entry", card("Second front"))).toHaveText("by portal only");

  const client = await desk.guest("Ada");
  const ada = await desk.join(client, hall);
  await ada.send("go", "Second front");
  await ada.until(() => ada.game.name === "War");
  await ada.send("score", "kills 9");
  await ada.send("score", "tons 4");
  await card("Second front").getByRole("link", { name: "Leaderboards" }).click();
  await page.getByLabel("Board").selectOption("tons");
  await expect(page.locator("tbody tr")).toHaveText([/1Ada4/]);
  await desk.act("Delete board");
  await expect(page.locator("tbody tr")).toHaveText([/1Ada9/]);

  await page.getByRole("link", { name: "Ada" }).click();
  await expect(card("Inventory in War")).toContainText("shell 7");
  await page.getByRole("button", { name: "Grant" }).click();
  await expect(desk.dialog.getByLabel("Item")).toContainText("shell");
  await desk.dialog.getByLabel("Bag").selectOption("Hall (Lobby)");
  await desk.dialog.getByLabel("Item").selectOption("ticket");
  await desk.confirm("Grant");
  await expect(page.getByRole("status")).toHaveText("Granted 100 ticket to Ada.");

  await desk.cluster.admin("/api/admin/credits/grant", { player_id: client.login!.player_id, amount: 100 });
  const body = { name: "Dugout", size_tier: "plot", coord_x: 0, coord_y: 0, game: "War" };
  const { id: zone } = await unwrap(client.api.POST("/api/zones", { body }));
  await ada.travel({ zone });
  await expect(desk.fact("Where")).toContainText(`Zone ${zone}`);
  await page.getByRole("button", { name: "Grant" }).click();
  await expect(desk.dialog.getByLabel("Bag").getByRole("option").first()).toHaveText("Second front (War)");
  await desk.dialog.getByRole("button", { name: "Cancel" }).click();
  await ada.send("go", "Second front");
  await ada.until(() => ada.place.kind === "hex");

  await desk.open("Game");
  await page.getByRole("combobox", { name: "Game" }).selectOption("War");
  await expect(desk.fact("Worlds")).toHaveText("Second frontFlank");

  await desk.open("Worlds");
  await card("Second front").getByRole("button", { name: "Reset" }).click();
  for (const part of [/^Blocks/, /^Things/, /^Values/, /^Players/])
    await desk.dialog.getByLabel(part).uncheck();
  await typeName("Second");
  await expect(desk.dialog.getByRole("button", { name: "Reset" })).toBeDisabled();
  await typeName("Second front");
  await desk.confirm("Reset");
  await expect(desk.fact("Resets", card("Second front"))).toHaveText("1");
  await ada.until(() => ada.status.state === "playing");
  expect(await client.leaderboards.list(ada.place.zoneId.split("_")[0])).toEqual([]);

  await desk.act("Close", {}, card("Second front"));
  await ada.until(() => ada.game.name === "Lobby" && ada.inventory.get(200) === 103);
  await desk.act("Reopen", {}, card("Second front"));
  await desk.act("Admit anyone", {}, card("Second front"));
  await desk.act("Make default", {}, card("Second front"));
  await card("Hall").getByRole("button", { name: "Delete" }).click();
  await typeName("Hall");
  await desk.confirm("Delete");
  await expect(card("Hall")).toBeHidden();
  await ada.until(() => ada.game.name === "War");
  expect(await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
});
