import { expect } from "@playwright/test";
import { test } from "./harness.ts";
import type { Player, Point } from "./player.ts";

async function faceEachOther(one: Player, other: Player): Promise<void> {
  for (const [looker, target] of [
    [one, other],
    [other, one],
  ]) {
    const [x, y, z] = await target.read("Position");
    await looker.face([x, y + 1.4, z]);
  }
}

async function expectBrickAt(player: Player, [x, y, z]: Point): Promise<void> {
  await player.face([x + 0.5, y + 0.5, z + 0.5]);
  await expect(player.detail("Target")).toHaveText(`brick at ${x}, ${y}, ${z}`);
  const redness = async () => player.colourAhead().then(([red, green]) => red - green);
  await expect.poll(redness).toBeGreaterThan(25);
}

test("two players see each other, and markup in a name or a chat line stays text", async ({ host, join }) => {
  const { url } = await host();
  const [name, line] = ["<script>alert(1)</script>", "<script>alert(2)</script><img src=x onerror=alert(3)>"];
  const fox = await join(url, "Fox");
  const other = await join(url, name);
  await other.walk("w", 4);
  await faceEachOther(fox, other);
  await expect(fox.tag(name)).toBeVisible();
  await expect(other.tag("Fox")).toBeVisible();

  await other.say(line);
  await expect(fox.chat).toContainText(`${name}: ${line}`);
  await expect(fox.page.locator("body script, #chat img")).toHaveCount(0);

  await other.say("/w Fox psst");
  await expect(fox.chat).toContainText(`${name} whispers: psst`);
  await other.say("/w Nobody psst");
  await expect(other.chat).toContainText("Not sent.");

  // Without its Bye the body would stay for 30 s.
  await other.page.close();
  await expect(fox.tag(name)).toBeHidden({ timeout: 20_000 });
});

test("a block placed by one player appears for another and survives a restart", async ({
  host,
  visit,
  join,
}) => {
  const { cluster, url } = await host();
  const [fox, owl] = [await join(url, "Fox"), await join(url, "Owl")];
  const [x, y, z] = (await fox.read("Position")).map(Math.floor);
  const cell: Point = [x + 4, y, z];
  const bricks = fox.page.getByRole("radio", { name: /^Brick/ });
  await bricks.click();
  const before = Number((await bricks.getAttribute("aria-label"))!.match(/\d+/));
  await owl.walk("d", 2);
  await fox.face([x + 4.5, y, z + 0.5]);
  await fox.click("right");
  await expect(bricks).toHaveAccessibleName(`Brick, ${before - 1} in the bag`);
  await expectBrickAt(owl, cell);

  await owl.page.close();
  fox.expectFailedConnectionsTo(cluster.url);
  await cluster.control.kill();
  await expect(fox.page.getByRole("alert")).toContainText("Reconnecting");
  await cluster.control.start();
  await expect(fox.page.getByRole("alert")).toBeHidden();

  // A newcomer can only have the block from the restarted server.
  const hare = await visit(url);
  await hare.play();
  await hare.walk("a", 2);
  await expectBrickAt(hare, cell);
  await fox.click("left");
  await expect(hare.detail("Target")).not.toContainText("brick");
  await expect(bricks).toHaveAccessibleName(`Brick, ${before} in the bag`);
});

test("a player gives blocks, then is knocked out and respawns", async ({ host, join }) => {
  const { url } = await host();
  const [fox, owl] = [await join(url, "Fox"), await join(url, "Owl")];
  await owl.say("/give Fox brick 5");
  await expect(owl.chat).toContainText("You gave 5 Brick to Fox.");
  await owl.say("/give Fox brick 999999");
  await expect(owl.chat).toContainText("You do not have enough");

  await fox.walk("s", 4);
  await faceEachOther(fox, owl);
  const health = owl.page.getByRole("meter", { name: "Health" });
  const full = (await health.getAttribute("aria-valuemax"))!;
  await fox.creepUpTo(await owl.read("Position"), 2.2);
  await faceEachOther(fox, owl);
  await fox.holdUntil("q", () => expect(owl.page.getByRole("alert")).toContainText("Fox knocked you out"));
  await expect(owl.page.getByRole("alert")).toBeHidden();
  await expect(health).toHaveAttribute("aria-valuenow", full);
});
