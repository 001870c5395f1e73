import { expect } from "@playwright/test";
import { test } from "./harness.ts";

test("an operator moves credits and runs rent, with a player in an owned zone", async ({ desk, page }) => {
  desk.expectedErrors.push(/status of 40[49]/);
  const ada = await desk.guest("Ada");
  const rows = page.locator("tbody tr");
  await desk.signIn("#/ledger");
  await expect(page.getByText("No credits have moved")).toBeVisible();
  await desk.act("Grant", { Player: "ada", Amount: "150" });
  await desk.act("Top up", { Player: "Ada", Amount: "40", Reference: "<b>order 7</b>" });
  await desk.submit("Refund", { Amount: "41", Reference: "refund 1" });
  await expect(desk.dialog.getByRole("alert")).toContainText("40 of that top-up");
  await desk.dialog.getByLabel("Amount").fill("15");
  await desk.confirm("Refund");
  await expect(rows).toHaveText([/refund.*-15175/, /top up<b>order 7<\/b>.*\+40190/, /grant.*\+150150/]);

  const order = { name: "Meadow", size_tier: "plot", coord_x: 0, coord_y: 0 };
  const zone = (await ada.api.POST("/api/zones", { body: order })).data!.id;
  await expect(desk.fact("Players hold")).toHaveText("75");
  await expect(desk.fact("The platform has")).toHaveText("100");
  await page.getByRole("button", { name: "platform" }).click();
  await expect(rows).toHaveText([new RegExp(`purchase${zone}`)]);

  await desk.open("Rent");
  await desk.act("Run now");
  await expect(page.getByRole("status")).toContainText("is complete");
  await expect(desk.fact("Billed").first()).toHaveText("0");

  desk.sessions.push(await ada.join({ zone, viewDistance: 16 }));
  await desk.open("Nodes");
  await expect(desk.fact("Zones")).toHaveText("1");
  await desk.open("Map");
  await expect(desk.fact("Live hexes")).toHaveText("0");
  await desk.open("Players");
  await page.getByRole("link", { name: "Ada" }).click();
  await expect(desk.fact("Where")).toHaveText(`Zone ${zone} on alpha`);
  await page.getByRole("link", { name: "In the ledger" }).click();
  await expect(rows).toHaveCount(4);
});
