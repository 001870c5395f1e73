import { expect } from "@playwright/test";
import { test } from "./harness.ts";

test.use({ nodes: ["alpha", "beta"] });

test("the console drains a node, and its players play on at the other", async ({ desk, page }) => {
  const world = await desk.cluster.flatWorld({ rings: 0 });
  const ada = await desk.join(await desk.guest("Ada"), world);
  const bo = await desk.join(await desk.guest("Bo"), world);
  const drained = ada.place.node;
  const other = drained === "alpha" ? "beta" : "alpha";
  const card = (name: string) => page.getByRole("region", { name });

  await desk.signIn("#/nodes");
  await expect(desk.fact("Players", card(drained))).toHaveText("2");
  const charts = card(drained).getByRole("figure");
  await expect(charts).toContainText([/Tick time.* ms/, /Traffic.*out [1-9].*in [1-9]/, /Commit lag.*s/]);
  await expect(charts.locator("canvas")).toHaveCount(3);

  // Enter alone must not confirm it.
  await card(drained).getByRole("button", { name: "Drain" }).press("Enter");
  await expect(desk.dialog).toContainText("1 zone and 2 players");
  await page.keyboard.press("Enter");
  await expect(desk.dialog).toBeHidden();
  expect(await desk.cluster.admin("/api/admin/nodes")).toMatchObject({
    nodes: [{ draining: false }, { draining: false }],
  });

  await desk.act("Drain", {}, card(drained));
  await expect(card(drained)).toBeHidden();
  await expect(desk.fact("Players", card(other))).toHaveText("2");
  for (const player of [ada, bo]) {
    await player.until(() => player.place.node === other && player.status.state === "playing");
  }
  const heard: string[] = [];
  bo.on("chat", ({ text }) => heard.push(text));
  await ada.say("still here");
  await expect.poll(() => heard).toContain("still here");

  await card(other).getByRole("button", { name: "Drain" }).click();
  await expect(desk.dialog).toContainText("No other node can take them");
  await page.keyboard.press("Escape");
  await desk.open("Log");
  await expect(page.getByRole("row").filter({ hasText: "drain" })).toHaveText([new RegExp(drained)]);
});
