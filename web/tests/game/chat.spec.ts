import { Client } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { addTwoGames } from "../../../testing/two-games.ts";
import { test } from "./harness.ts";
import { layoutFaults } from "./layout.ts";

test("on a phone, a player chats in channels, keeps a group, blocks another and reads the scores", async ({
  host,
  join,
}) => {
  const { cluster, front } = await addTwoGames((await host()).cluster);
  const client = new Client(cluster.url);
  await client.guest("Bo");
  const bo = await client.join({ world: front, viewDistance: 8 });
  const heard: string[] = [];
  bo.on("chat", ({ name, channel, text }) => name === "Ada" && heard.push(`${channel}: ${text}`));
  const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
  const ada = await join(`${cluster.url}/?world=${front}`, "Ada", phone);
  const { page } = ada;
  const press = (name: string) => page.getByRole("button", { name, exact: true }).tap();
  const channel = page.getByRole("button", { name: /^Channel/ });

  try {
    await bo.send("enlist", "red");
    await ada.say("/enlist red");
    await expect(page.locator("#standing")).toContainText("Red");
    await press("Chat");
    await page.getByLabel("Message").fill("Hello all");
    await channel.tap();
    await expect(channel).toHaveText("World");
    expect(await layoutFaults(page)).toEqual([]);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Tab");
    await page.keyboard.type("Hello reds\n");
    await expect(ada.chat).toContainText("World Ada: Hello allFaction Ada: Hello reds");

    const { id: scouts } = await client.chatGroups.create("<i>Scouts</i>");
    await client.chatGroups.invite(scouts, "Ada");
    await press("Menu");
    await expect(page.getByRole("button", { name: "Scores" })).toBeHidden();
    await press("Groups");
    await press("Join");
    await page.getByLabel("Group's name").fill("Cooks");
    await press("Make");
    const cooks = page.getByRole("listitem").filter({ hasText: "Cooks" });
    await cooks.getByText("Members and invitations").tap();
    await cooks.getByLabel("Player's name").fill("bo");
    await cooks.getByRole("button", { name: "Invite" }).tap();
    await expect(cooks).toContainText("1 member, 1 invited");
    expect(await layoutFaults(page)).toEqual([]);
    await cooks.getByRole("button", { name: "Leave" }).tap();
    await press("Yes, leave");
    await expect(cooks).toBeHidden();
    await press("Back to the game");
    await ada.say("/g <i>Scouts</i> Hello scouts");
    await expect(ada.chat).toContainText("<i>Scouts</i> Ada: Hello scouts");
    await expect
      .poll(() => heard)
      .toEqual(["world: Hello all", "faction: Hello reds", `${scouts}: Hello scouts`]);

    await ada.say("/g <i>Scouts</i>");
    await expect(channel).toHaveText("<i>Scouts</i>");
    await page.keyboard.press("Escape");
    await client.chatGroups.remove(scouts, "Ada");
    for (const tries of [1, 2]) {
      await ada.say("For scouts alone");
      await expect(ada.chat.getByText("Not sent")).toHaveCount(tries);
    }

    await ada.say("/block bo");
    await expect(ada.chat).toContainText("You no longer hear Bo.");
    await bo.speak("world", "Unheard");
    await bo.send("announce", "Dawn");
    await expect(ada.chat).toContainText("World Dawn");
    await bo.send("score", "kills 1200");
    await ada.say("/score kills 4");
    await press("Menu");
    await press("Friends");
    await press("Unblock");
    await expect(page.getByText("You hear Bo again.")).toBeVisible();
    await press("Back to the game");
    await bo.speak("world", "Heard");
    await expect(ada.chat).toContainText("World Bo: Heard");
    await expect(ada.chat).not.toContainText("Unheard");

    await press("Menu");
    await press("Scores");
    await expect(page.locator("tbody tr")).toHaveText(["1Bo1,200", "2Ada4"]);
    await expect(page.getByText("You are number 2 of 2, with 4.")).toBeVisible();
  } finally {
    bo.close();
  }
});
