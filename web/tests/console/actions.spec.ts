/** An action does what the operator asked for, to whom they meant, once. */

import { type Client, unwrap } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { holdRequest, loseReply } from "../network.ts";
import { test } from "./harness.ts";

const creditsOf = async (client: Client) => (await client.me()).credits;

test("a grant shows who is meant, and asks when a name is another player's id", async ({ desk, page }) => {
  const ada = await desk.guest("Ada");
  const id = ada.login!.player_id;
  const namesake = await desk.guest("Bea");
  await desk.cluster.sql(`UPDATE players SET name = '${id}', name_key = '${id}' WHERE name = 'Bea'`);
  const player = desk.dialog.getByLabel("Player", { exact: true });
  await desk.signIn("#/ledger");
  await page.getByRole("button", { name: "Grant" }).click();
  await desk.dialog.getByLabel("Amount").fill("50");
  await player.fill("ada");
  await expect(desk.dialog).toContainText(`Ada (id ${id})`);
  await player.fill("nobody");
  await expect(desk.dialog).toContainText("No player has the id or name nobody");
  await expect(desk.dialog.getByRole("button", { name: "Grant" })).toBeDisabled();

  await player.fill(id);
  await expect(desk.dialog.getByRole("radio", { checked: false })).toHaveCount(2);
  await desk.confirm("Grant");
  await desk.dialog.getByRole("radio", { name: `${id} (id ${namesake.login!.player_id})` }).check();
  await desk.confirm("Grant");
  await expect(desk.dialog).toBeHidden();
  expect([await creditsOf(ada), await creditsOf(namesake)]).toEqual([0, 50]);
});

test("credits whose reply is lost are granted once, however the grant is typed again", async ({
  desk,
  page,
}) => {
  desk.expectedErrors.push(/net::ERR_|status of 409/);
  const ada = await desk.guest("Ada");
  const grantUnheard = async (Amount: string) => {
    await loseReply(page, "**/credits/grant");
    await desk.submit("Grant", { Player: "Ada", Amount });
    await expect(desk.dialog.getByRole("alert")).toContainText("Not confirmed");
  };
  await desk.signIn("#/ledger");

  await grantUnheard("100");
  await desk.dialog.getByLabel("Amount").fill("");
  await desk.dialog.getByLabel("Amount").fill("100");
  await desk.confirm("Grant");
  await expect(desk.dialog).toBeHidden();
  expect(await creditsOf(ada)).toBe(100);

  await grantUnheard("100");
  await page.reload();
  await desk.act("Grant", { Player: ada.login!.player_id, Amount: "100" });
  await expect(page.getByRole("status")).toContainText("count as one");
  expect(await creditsOf(ada)).toBe(200);

  await grantUnheard("10");
  await desk.dialog.getByLabel("Amount").fill("15");
  await desk.confirm("Grant");
  await expect(desk.dialog.getByRole("alert")).toContainText("earlier try went through");
  expect(await creditsOf(ada)).toBe(210);
  await desk.confirm("Grant");
  await expect(desk.dialog).toBeHidden();
  expect(await creditsOf(ada)).toBe(225);
});

test("items whose reply is lost are granted once, though the dialog is opened anew", async ({
  desk,
  page,
}) => {
  desk.expectedErrors.push(/net::ERR_/);
  await desk.signIn(`#/players?id=${(await desk.guest("Ada")).login!.player_id}`);
  await loseReply(page, "**/grant");
  await desk.submit("Grant");
  await expect(desk.dialog.getByRole("alert")).toContainText("Not confirmed");
  await desk.confirm("Cancel");
  await desk.act("Grant");
  expect(await desk.cluster.admin("/api/admin/log")).toMatchObject({ pagination: { total: 1 } });
});

test("leaving an action that is under way says that it was sent, and then how it ended", async ({
  desk,
  page,
}) => {
  desk.expectedErrors.push(/status of 400/);
  const id = (await desk.guest("Ada")).login!.player_id;
  const toast = page.getByRole("status");
  await desk.signIn("#/players");
  await page.getByRole("link", { name: "Ada" }).click();

  let release = await holdRequest(page, `**/${id}/ban`);
  await desk.submit("Ban");
  await desk.confirm("Cancel");
  await expect(toast).toContainText("Ban was already sent");
  release();
  await expect(toast).toHaveText("Banned Ada.");

  for (const leave of [() => page.keyboard.press("Escape"), () => page.goBack()]) {
    release = await holdRequest(page, `**/${id}/grant`);
    await desk.submit("Grant", { Count: "2000000" });
    await expect(desk.dialog).toContainText("Sent");
    await leave();
    await expect(toast).toContainText("Grant was already sent");
    release();
    await expect(toast).toContainText(/Grant items to Ada.*Refused: count must be/);
  }
});

test("a held key does not answer the question that it has opened", async ({ desk, page }) => {
  await desk.signIn(`#/players?id=${(await desk.guest("Ada")).login!.player_id}`);
  await page.getByRole("button", { name: "Ban" }).focus();
  await page.keyboard.down("Enter");
  await expect(desk.dialog.getByLabel("Reason")).toBeFocused();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await desk.dialog.getByLabel("Reason").fill("meant");
  await desk.confirm("Ban");
  await desk.open("Log");
  await expect(page.locator("tbody tr")).toHaveText([/ban.*Ada: meant/]);
});

test("a teleport into a full hex or a world with no server is refused, and the player stays", async ({
  desk,
  page,
}) => {
  desk.expectedErrors.push(/status of (409|503)/);
  const full = await desk.cluster.flatWorld({ name: "Full", rings: 0, max_players: 1 });
  await desk.cluster.flatWorld({ name: "Unhosted", hosting: "external" });
  const bo = await desk.join(await desk.guest("Bo"), full);
  const client = await desk.guest("Ada");
  const ada = await desk.join(client, await desk.cluster.flatWorld());
  const states: string[] = [];
  ada.on("status", ({ state }) => states.push(state));
  await desk.signIn(`#/players?id=${client.login!.player_id}`);

  await page.getByRole("button", { name: "Teleport" }).click();
  for (const [world, why] of [
    ["Full", /Refused: .* is full, so Ada stays/],
    ["Unhosted", /Refused: .* has no server .* so Ada stays/],
  ] as const) {
    await desk.dialog.getByLabel("World").selectOption({ label: world });
    await desk.confirm("Teleport");
    await expect(desk.dialog.getByRole("alert")).toContainText(why);
  }
  // Mail is taken in order, so a teleport would come before this.
  const heard = new Promise((resolve) => ada.on("chat", resolve));
  await bo.whisper("Ada", "still there?");
  await heard;
  expect(states.filter((state) => state !== "playing")).toEqual([]);
});

test("a player whose teleport finds the hex full when they next join goes back", async ({ desk, page }) => {
  const [home, full] = [
    await desk.cluster.flatWorld(),
    await desk.cluster.flatWorld({ name: "Full", rings: 0, max_players: 1 }),
  ];
  const client = await desk.guest("Ada");
  await desk.signIn(`#/players?id=${client.login!.player_id}`);
  await page.getByRole("button", { name: "Teleport" }).click();
  await desk.dialog.getByLabel("World").selectOption({ label: "Full" });
  await desk.confirm("Teleport");
  await expect(page.getByRole("status")).toHaveText("Ada will be teleported when they next join.");

  await desk.join(await desk.guest("Bo"), full);
  const ada = await desk.join(client, home);
  await desk.open("Log");
  await expect(page.locator("tbody tr").first()).toHaveText(/teleport failed.*Ada is back in .* is full/);
  await ada.say("back again");
  expect(ada.place).toMatchObject({ worldId: home });
});

test("a world made with the form's own choices has no free travel", async ({ desk }) => {
  await desk.signIn("#/worlds");
  await desk.act("Create world", { Name: "Plain" });
  const { worlds } = await unwrap((await desk.guest("Ada")).api.GET("/api/worlds"));
  expect(worlds.at(-1)).toMatchObject({ name: "Plain", free_travel: false });
});
