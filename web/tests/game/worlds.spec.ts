import type { Schemas } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { addTwoGames } from "../../../testing/two-games.ts";
import { test } from "./harness.ts";
import type { Player } from "./player.ts";

/** Both games give the grass a texture of the same name: the lobby's is pink, and the war's blue. */
async function expectFloor(player: Player, colour: "pink" | "blue"): Promise<void> {
  const [x, y, z] = await player.read("Position");
  await player.face([x + 1.5, y, z + 0.7]);
  const seen = async () => {
    const [red, green, blue] = await player.colourAhead();
    return blue < green + 30 ? "neither" : red > green + 50 ? "pink" : "blue";
  };
  await expect.poll(seen).toBe(colour);
}

test("a portal leads into another game, which is then reset and closed around the player", async ({
  host,
  visit,
}) => {
  const { cluster, front } = await addTwoGames((await host({ nodes: ["alpha"] })).cluster);
  await cluster.admin(`/api/admin/worlds/${front}`, { portals_only: true }, "PATCH");
  const ada = await visit(cluster.url);
  const { page } = ada;
  const slot = (name: RegExp) => page.getByRole("radio", { name });
  const world = page.locator("#entry select");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Lobby");
  await expect(world).not.toContainText("Front");
  await ada.play();
  await expect(page.getByText("The lobby's module")).toBeVisible();
  await expectFloor(ada, "pink");
  await ada.say("/world");
  await expect(ada.chat).toContainText("The lobby's own command");

  await ada.say("/go Front");
  await expect(page.getByText("You are now in Front.")).toBeVisible();
  await expect(page).toHaveTitle("War");
  await expect(page.locator("#overlay")).toHaveText("The war's module");
  await expect(page.locator(".anchor").filter({ hasText: /./ })).toHaveText(["Hold the bridge"]);
  await expect(slot(/^Shell.*7/)).toBeVisible();
  await expect(slot(/^Ticket/)).toHaveCount(0);
  await expect(page.locator("#open-orders")).toContainText("War");
  await expectFloor(ada, "blue");

  await slot(/^Brick/).click();
  await ada.click("right");
  await expect(ada.detail("Target")).toContainText("brick");
  await expect(slot(/^Brick.*49/)).toBeVisible();
  // A reset waits some seconds for a node that does not answer, which is long enough to read the banner.
  ada.expectedErrors.push(/status of 503 .*\/api\/join/);
  cluster.node("alpha").signal("SIGSTOP");
  const resetting = cluster.admin(`/api/admin/worlds/${front}/reset`, {});
  await expect(page.getByRole("alert")).toContainText("Front is being reset.");
  cluster.node("alpha").signal("SIGCONT");
  await resetting;
  await expect(page.getByRole("alert")).toContainText("has been reset.");
  await expect(slot(/^Brick.*50/)).toBeVisible();
  await expectFloor(ada, "blue");
  expect(ada.loads).toBe(1);

  const { players } = await cluster.admin<Schemas["PlayerList"]>("/api/admin/players");
  await cluster.admin("/api/admin/credits/grant", { player_id: players[0].player_id, amount: 100 });
  await page.keyboard.press("z");
  await page.getByRole("button", { name: "Buy a zone" }).click();
  await page.getByRole("textbox", { name: "Name", exact: true }).fill("Dugout");
  await page.getByRole("button", { name: "Buy", exact: true }).click();
  await page.getByRole("button", { name: "Yes, buy" }).click();
  await expect(page.getByText("Dugout is yours.")).toBeVisible();
  await expect(page.getByRole("dialog").getByText("another game")).toHaveCount(0);

  await page.goto(cluster.url);
  await expect(world).toHaveValue(front);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("War");
  await ada.play();
  await cluster.admin(`/api/admin/worlds/${front}`, { closed: true }, "PATCH");
  await expect(page.getByRole("alert")).toHaveText("Front has closed. You are now in Hall.");
  await expect(slot(/^Ticket.*3/)).toBeVisible();
  await page.keyboard.press("z");
  await expect(page.getByRole("listitem").filter({ hasText: "Dugout" })).toContainText("another game");

  await page.goto(`${cluster.url}/?world=${front}`);
  await expect(page.getByText("Front is closed.")).toBeVisible();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Lobby");
});
