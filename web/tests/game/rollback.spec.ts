import { blockOfColour, Client, type Schemas, unwrap } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";

const [RED, BLUE] = [blockOfColour(0xff0000), blockOfColour(0x0000ff)];
const AIR = 0;

test("a moderator sees what a rollback would change, makes it, and undoes it around what was built since", async ({
  host,
  join,
}) => {
  const { cluster, url } = await host();
  const [ada, eve] = [new Client(cluster.url), new Client(cluster.url)];
  const [{ player_id }] = await Promise.all([ada.guest("Ada"), eve.guest("Eve")]);
  await cluster.admin("/api/admin/credits/grant", { player_id, amount: 100 });
  const body = { name: "Harbour", size_tier: "plot", coord_x: 0, coord_y: 0, everyone_builds: true };
  const { id: zone } = await unwrap(ada.api.POST("/api/zones", { body }));
  const { page } = await join(url, "Mo");
  const { players } = await cluster.admin<{ players: Schemas["Person"][] }>("/api/admin/players?search=Mo");
  await cluster.admin(`/api/zones/${zone}/members/${players[0].player_id}`, { roles: ["moderator"] }, "PUT");

  const [owner, vandal] = await Promise.all([ada, eve].map((it) => it.join({ zone, viewDistance: 32 })));
  try {
    await Promise.all([owner, vandal].map((it) => it.until(() => it.blocks.missing === 0)));
    const cells = [2, 3, 4].map((y) => ({ x: 34, y, z: 32 }));
    for (const cell of cells) await vandal.placeBlock(cell, RED);
    const standing = () => cells.map((cell) => owner.blocks.get(cell));
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();

    await page.keyboard.press("z");
    await press("Details");
    await press("Players");
    const form = page.getByRole("region", { name: "Roll back a player" });
    await form.getByLabel("Player's name").fill("Eve");
    await press("Preview");
    await expect(form).toContainText("3 cells from the last 60 minutes would be put back.");
    await form.getByLabel("Minutes back").fill("5");
    await expect(form.getByRole("button", { name: "Roll back" }), "the count is stale").toBeHidden();
    await press("Preview");
    await expect(form).toContainText("3 cells from the last 5 minutes");
    expect(standing()).toEqual([RED, RED, RED]);

    await press("Roll back");
    await expect.poll(standing).toEqual([AIR, AIR, AIR]);
    await owner.placeBlock(cells[0], BLUE);
    await press("Undo");
    await press("Yes, undo");
    await expect(page.getByText("2 cells brought back. 1 had changed since, and stayed.")).toBeVisible();
    await expect.poll(standing).toEqual([BLUE, RED, RED]);
    await expect(page.getByRole("region", { name: "Rollbacks" }).getByRole("listitem")).toContainText(
      "undone",
    );
  } finally {
    await Promise.all([owner.close(), vandal.close()]);
  }
});
