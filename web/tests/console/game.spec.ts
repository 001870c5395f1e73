import { expect } from "@playwright/test";
import { pixelsOf } from "../canvas.ts";
import { test } from "./harness.ts";

const SCRIPT = [
  'local hexshard = require("@hexshard")',
  "function hexshard.on.message(player, name)",
  '  if name == "fail" then',
  '    error("<b>no such unit</b>")',
  "  end",
  '  hexshard.hex.mark({ owner = "red", contester = "green", progress = 40, label = "The Ford" })',
  '  hexshard.world.pay("bounty", player.id, 9)',
  "end",
];

test("the console shows a script's fault with its file and line, and the game's marks and payments", async ({
  desk,
  page,
}) => {
  const world = await desk.cluster.flatWorld();
  const ada = await desk.join(await desk.guest("Ada"), world);
  await desk.signIn("#/game");
  await expect(desk.fact("Name")).toHaveText("Frontier");
  await expect(page.getByText("No script has failed")).toBeVisible();

  const revision = await desk.cluster.rewriteGame(SCRIPT);
  await ada.until(() => ada.game.revision === revision);
  await expect(desk.fact("Revision")).toHaveText(String(revision));
  await expect(ada.send("fail")).rejects.toMatchObject({ code: "script_failed" });
  await expect(page.locator("tbody tr")).toHaveText([
    new RegExp(`scripts/main.luau:4.*<b>no such unit</b>.*message in ${world}_0_0${revision}, in force`),
  ]);

  await ada.send("mark");
  await desk.open("Ledger");
  await page.getByRole("button", { name: "game", exact: true }).click();
  await expect(page.locator("tbody tr")).toHaveText([/game payment.*game-9/]);
  await expect(desk.fact("The game's balance")).toHaveText("-9");
  await expect(desk.fact("Players hold")).toHaveText("9");

  await page.goto(`${desk.url}/console/#/map?world=${world}&colour=owner`);
  await expect(page.getByLabel("Factions").getByRole("listitem").nth(2)).toContainText("taking 1");
  const map = page.getByRole("application");
  await expect.poll(() => pixelsOf(map, ada.game.faction("green")!.colour)).toBeGreaterThan(500);
  await map.press("ArrowRight");
  await expect(page.getByLabel("Chosen hex")).toContainText("LabelThe FordOwnerRedContesterGreenProgress40%");
});

test("a shipment that cannot be delivered is listed with its items, and can be returned", async ({
  desk,
  page,
}) => {
  test.slow();
  const world = await desk.cluster.flatWorld();
  const ada = await desk.join(await desk.guest("Ada"), world);
  const revision = await desk.cluster.rewriteGame([
    'local hexshard = require("@hexshard")',
    "function hexshard.on.message(player) hexshard.hex.send({ q = 1, r = 0 }, {}, player, { brick = 3 }) end",
    "function hexshard.on.shipment(shipment)",
    '  if not shipment.returned then error("<b>no depot</b>") end',
    "  hexshard.hex.unload(hexshard.hex.players()[1])",
    '  hexshard.hex.mark({ label = "Returned" })',
    "end",
  ]);
  await ada.until(() => ada.game.revision === revision);
  await ada.send("ship");

  await desk.signIn("#/game");
  const letters = page.getByRole("region", { name: "Dead letters" });
  await expect(letters.locator("tbody tr")).toHaveText(
    [new RegExp(`from ${world}_0_0 to ${world}_1_0, with 3 brick.*main.luau:4: <b>no depot</b>`)],
    { timeout: 60_000 },
  );
  await letters.getByRole("button", { name: "Return" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Return" }).click();
  await expect(letters).toBeHidden();
  await expect
    .poll(() => desk.cluster.admin(`/api/worlds/${world}/marks`))
    .toMatchObject({
      marks: expect.arrayContaining([expect.objectContaining({ q: 0, r: 0, label: "Returned" })]),
    });
});
