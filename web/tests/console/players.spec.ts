import { expect } from "@playwright/test";
import { test } from "./harness.ts";

const GOLD = 11;

test("mute, grant, teleport, kick and ban reach the player and the log", async ({ desk, page }) => {
  desk.expectedErrors.push(/status of 4\d\d/);
  const world = await desk.cluster.flatWorld();
  await desk.guest("Bystander");
  const client = await desk.guest("Ada");
  let ada = await desk.join(client, world);
  const panel = page.getByRole("complementary", { name: "Chosen player" });
  const chat = () =>
    ada.say("hello").then(
      () => "said",
      ({ code }) => code,
    );

  await desk.signIn("#/players");
  await expect(page.getByRole("link", { name: "Bystander" })).toBeVisible();
  await page.getByLabel("Search players").fill("nobody");
  await expect(page.getByText("No player matches")).toBeVisible();
  await page.getByLabel("Search players").fill("ad");
  await page.getByRole("link", { name: "Ada" }).click();
  await expect(page.getByRole("link", { name: "Bystander" })).toBeHidden();

  await desk.act("Mute");
  await expect.poll(chat).toBe("muted");
  await desk.act("Unmute");
  await expect.poll(chat).toBe("said");

  const gold = ada.inventory.get(GOLD) ?? 0;
  await panel.getByRole("button", { name: "Grant" }).click();
  await desk.dialog.getByLabel("Item").selectOption("gold");
  await desk.dialog.getByLabel("Count").fill("7");
  await desk.confirm("Grant");
  await expect.poll(() => ada.inventory.get(GOLD)).toBe(gold + 7);
  await expect(panel).toContainText(`gold ${gold + 7}`);

  await expect(desk.fact("Where")).toHaveText("Hex 0, 0 on alpha");
  await desk.submit("Teleport", { q: "9", r: "0" });
  await expect(desk.dialog.getByRole("alert")).toContainText("Refused");
  await desk.dialog.getByLabel("q", { exact: true }).fill("-1");
  await desk.confirm("Teleport");
  await expect.poll(() => ada.place).toMatchObject({ hex: { q: -1, r: 0 } });
  await expect(desk.fact("Where")).toHaveText("Hex -1, 0 on alpha");

  await panel.getByRole("button", { name: "Teleport" }).click();
  await desk.dialog.getByRole("button", { name: "To a point" }).click();
  await desk.dialog.getByLabel("x", { exact: true }).fill("-50.5");
  await desk.dialog.getByLabel("z", { exact: true }).fill("4.5");
  await desk.confirm("Teleport");
  await expect.poll(() => ada.player.position).toEqual({ x: -50.5, y: 32, z: 4.5 });

  await desk.act("Kick", { Reason: "spamming" });
  await expect
    .poll(() => ada.status)
    .toMatchObject({
      state: "closed",
      reason: { code: "kicked", message: expect.stringContaining("spamming") },
    });
  await expect(panel.getByRole("button", { name: "Kick" })).toBeDisabled();

  ada = await desk.join(client, world);
  await desk.act("Ban", { Reason: "cheating" });
  await expect.poll(() => ada.status.state).toBe("closed");
  await expect(desk.join(client, world)).rejects.toMatchObject({ code: "banned" });
  await expect(desk.fact("Status")).toContainText("banned");
  await desk.act("Unban");
  await desk.join(client, world);

  await desk.open("Log");
  await expect(page.locator("tbody tr")).toHaveText([
    /unban.*Ada/,
    /ban.*cheating/,
    /kick.*spamming/,
    /teleport.*Ada/,
    /teleport.*Ada/,
    /grant.*Ada/,
    /unmute.*Ada/,
    /mute.*Ada/,
    /create world/,
  ]);
});

test("a grant whose reply is lost counts once when it is tried again", async ({ desk, page }) => {
  desk.expectedErrors.push(/net::ERR_/);
  const client = await desk.guest("Ada");
  await desk.signIn(`#/players?id=${client.login!.player_id}`);
  await page.route("**/grant", (route) => route.fetch().then(() => route.abort()), { times: 1 });

  await desk.submit("Grant");
  await expect(desk.dialog.getByRole("alert")).toContainText("Not confirmed");
  await desk.confirm("Grant");
  await expect(page.getByRole("status")).toHaveText("Granted 100 stone to Ada.");
  await desk.open("Log");
  await expect(page.locator("tbody tr")).toHaveText([/grant/]);
});

test("markup in the name of a player or a world, or in a reason, shows as text", async ({ desk, page }) => {
  const name = "<script>alert(1)</script>";
  const worldName = '<script>alert(2)</script><img src="x">';
  const reason = "<b>bold</b> &amp; more";
  const world = await desk.cluster.flatWorld({ name: worldName });
  await desk.join(await desk.guest(name), world);
  const shows = async (text: string) => {
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.getByRole("main").locator("script, img, b")).toHaveCount(0);
  };

  await desk.signIn(`#/map?world=${world}&q=0&r=0`);
  await shows(worldName);
  await page.getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { name })).toBeVisible();
  await desk.act("Kick", { Reason: reason });
  await expect(page.getByRole("status")).toHaveText(`Kicked ${name}.`);
  await shows(name);
  await desk.open("Worlds");
  await shows(worldName);
  await desk.open("Log");
  for (const text of [name, worldName, reason]) await shows(text);
});
