import { Client } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";
import { marketFolder, windowOf } from "./market.ts";

test("a command takes its arguments from a form, the chat and the crosshair @main", async ({
  host,
  join,
}) => {
  const { cluster, url, world } = await host({ game: marketFolder() });
  const fox = await join(url, "Fox");
  const { keyboard } = fox.page;
  await fox.command("Pay someone");
  const form = windowOf(fox, "Pay someone");
  await form.getByLabel("Amount").fill("50");
  await keyboard.press("Enter");
  await expect(form.getByRole("alert")).toHaveText("To is missing.");

  // A player who comes into sight joins the list.
  const client = new Client(cluster.url);
  await client.guest("Barn Owl");
  const owl = await client.join({ world, viewDistance: 16 });
  try {
    const notices: string[] = [];
    owl.on("notice", (text) => notices.push(text));
    await form.getByRole("option", { name: "Barn Owl" }).click();
    await form.getByRole("button", { name: "Pay someone" }).click();
    await expect(form.getByRole("alert")).toHaveText("Your purse is too light.");
    await form.getByLabel("Amount").fill("5");
    await keyboard.press("Enter");
    await expect(form).toBeHidden();

    await fox.say("/pay barn owl lots");
    await expect(fox.chat).toContainText(
      "Amount must be a whole number from 1 to 100.Usage: /pay TO AMOUNT [NOTE]",
    );
    await fox.say('/pay "Barn Owl" 2 for the hat');
    await expect(fox.page.getByText("Purse: 13")).toBeVisible();
    await expect.poll(() => notices).toEqual(["Fox paid you 5: no note", "Fox paid you 2: for the hat"]);
  } finally {
    owl.close();
  }

  await fox.command("Rate this");
  const rating = windowOf(fox, "Rate this");
  await expect(rating).toContainText("Rating: Chest");
  await rating.getByLabel("Grade").selectOption("very poor");
  await rating.getByLabel("In public").check();
  await rating.getByRole("button", { name: "Rate this" }).click();
  await expect(fox.chat).toContainText("rate: grade=very poor public=true what=Chest");
  await fox.say("/rate fine no 4.5");
  await expect(fox.chat).toContainText("rate: grade=fine public=false stars=4.5 what=Chest");

  await fox.face([0.5, 32, 3.5]);
  await fox.say("/rate fine no");
  await expect(fox.page.getByText("Rate this: aim at someone or something first.")).toBeVisible();
  await fox.say("/paint");
  const paint = windowOf(fox, "Paint a block");
  await expect(paint).toContainText("at 0, 31, 3");
  await paint.getByRole("option", { name: "Planks 9 in your bag" }).click();
  await paint.getByRole("button", { name: "Paint a block" }).click();
  await expect(fox.chat).toContainText("The block at height 31 is planks.");

  await keyboard.press("p");
  await expect(form.getByRole("option", { name: "Fox" })).toBeFocused();
  await keyboard.press("Escape");
  await fox.say("/help");
  await expect(fox.page.getByRole("dialog")).toContainText("/pay TO AMOUNT [NOTE]");
  await keyboard.press("Escape");
  await fox.walk("s", 3);
  await fox.say("/stuck");
  await windowOf(fox, "I am stuck").getByRole("button", { name: "Yes, take me back" }).click();
  await expect.poll(() => fox.read("Position")).toEqual([0.5, 32, 0.5]);
});
