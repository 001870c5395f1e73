import { Client, unwrap } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { bazaar } from "./bazaar.ts";
import { test } from "./harness.ts";

test("a player arranges the hotbar, finds every item, and gives and is given some @main", async ({
  browserName,
  host,
  join,
}) => {
  const { cluster, url, world } = await host({ game: bazaar() });
  const fox = await join(url, "Fox", { viewport: { width: 720, height: 480 } });
  const { page } = fox;
  const item = (name: string) => page.getByRole("option", { name });
  const slot = (number: number) => page.getByRole("button", { name: `Slot ${number}:` });
  const hotbar = () =>
    page.getByRole("radio").evaluateAll((slots) => slots.map((one) => one.getAttribute("title") ?? ""));
  const details = page.getByLabel("Selected item");

  const client = new Client(cluster.url);
  await client.guest("Owl");
  const owl = await client.join({ world, viewDistance: 16 });
  try {
    await test.step("a newcomer's items have slots, and the game's icons", async () => {
      await expect.poll(hotbar).toEqual(["Rifle", "Wooden crate", "Empty hand", "Bullet", "Gold coin"]);
      const icon = page.getByRole("radio", { name: "Gold coin, 30" }).locator("img");
      await expect(icon).toHaveJSProperty("naturalWidth", 16);
    });

    await test.step("slots are arranged by clicks, by keys and by dragging", async () => {
      await page.keyboard.press("n");
      await expect(page.getByText("15 kg of 50 kg")).toBeVisible();
      await item("Gold coin").click();
      await expect(details).toContainText("30 in the bag · 0.5 kg eachWorth <b>one</b> loaf.");
      await slot(1).click();
      await expect(slot(5)).toHaveAccessibleName("Slot 5: Rifle");
      await item("Gold coin").focus();
      await page.keyboard.press("ArrowLeft");
      await page.keyboard.press("Delete");
      await page.keyboard.press("ArrowLeft");
      await page.keyboard.press("7");
      if (browserName === "firefox") {
        // A driven mouse starts no drag in Firefox.
        for (const number of [2, 3]) await slot(number).click();
      } else {
        await slot(2).dragTo(slot(3));
      }
      await page.keyboard.press("n");
      const arranged = ["Gold coin", "", "Wooden crate", "", "Rifle", "", "Empty hand"];
      await expect.poll(hotbar).toEqual(arranged);
      await page.reload();
      await fox.play();
      await expect.poll(hotbar).toEqual(arranged);
      await page.keyboard.press("1");
      const coin = owl.game.item("coin")!.id;
      await owl.until(() => [...owl.entities.values()].some(({ held }) => held === coin));
    });

    await test.step("what finds no slot is counted, and its icon loads when it is shown", async () => {
      const { url: relic } = owl.game.presentation.item("relic").icon!;
      const loads = () => page.evaluate((file) => performance.getEntriesByName(file).length, relic);
      await fox.say("/loot");
      await expect(page.getByRole("button", { name: "Inventory" })).toContainText("+5");
      expect(await loads()).toBe(0);
      await page.getByRole("button", { name: "Inventory" }).click();
      await expect(page.getByRole("listbox").getByRole("option")).toHaveCount(17);
      await item("Relic, 2 in the bag").click();
      await expect.poll(loads).toBeGreaterThan(0);
      await details.getByRole("button", { name: "Hold" }).click();
      await expect(page.locator("#held-name")).toHaveText("Relic × 2");
    });

    await test.step("stacks and single items are given to a player nearby", async () => {
      const { x, y, z } = owl.player.position;
      await fox.creepUpTo([x, y, z], 4);
      await page.keyboard.press("n");
      await item("Gold coin").click();
      await details.getByLabel("How many").press("ControlOrMeta+a");
      await page.keyboard.type("12");
      await details.getByRole("button", { name: "Give" }).click();
      await expect(details).toContainText("You gave 12 Gold coin to Owl.");
      await item("Sting").click();
      await details.getByRole("button", { name: "Give" }).click();
      await expect(item("Sting")).toBeHidden();
      await expect.poll(() => owl.uniqueItems()).toMatchObject([{ data: { name: "Sting" } }]);
      expect(owl.inventory.get(owl.game.item("coin")!.id)).toBe(42);
      await page.keyboard.press("Escape");
    });

    await test.step("a gift and a friend request are told, and can be read again", async () => {
      const [{ id }] = owl.entities.values();
      await owl.give(id, owl.game.item("coin")!.id, 2);
      await expect(fox.chat.getByText("Owl gave you 2 Gold coin.")).toBeVisible();
      const { player_id: player } = await unwrap(
        client.api.GET("/api/players", { params: { query: { name: "Fox" } } }),
      );
      await unwrap(client.api.PUT("/api/friends/{player}", { params: { path: { player } } }));
      await expect(fox.chat.getByText(/Owl.*friend/)).toBeVisible();
      await page.getByRole("button", { name: "Menu" }).click();
      await page.getByRole("button", { name: "Notices" }).click();
      await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([
        /Owl.*friend/,
        /Owl gave you 2/,
      ]);
    });
  } finally {
    owl.close();
  }
});
