import { Client, createApi, fetchGame, type Schemas } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { pixelsOf } from "../canvas.ts";
import { test } from "./harness.ts";

test("a player enlists, builds a truck and drives a friend over a border between two nodes", async ({
  host,
  join,
}) => {
  const { cluster, url, world } = await host({ nodes: ["north", "south"] });
  const fox = await join(url, "Fox");
  const [you, ahead] = [fox.page.getByLabel("You", { exact: true }), fox.page.getByLabel("In front of you")];
  const map = fox.page.getByRole("img", { name: "Map of nearby hexes" });
  for (const { colour } of (await fetchGame(createApi(cluster.url))).factions) {
    await expect.poll(() => pixelsOf(map, colour), "its home is on the map").toBeGreaterThan(2000);
  }

  await expect(you).toBeHidden();
  await fox.command("Build a truck");
  await expect(fox.page.getByText("enlist first", { exact: true })).toBeVisible();
  await fox.say("/enlist Blue");
  await expect(you).toContainText(/^BlueOrders/);
  const node = await fox.detail("Node").innerText();
  const beyond = await fox.faceAnotherNode(cluster, world);
  await fox.command("Build a truck");
  await expect(ahead).toContainText(/Truck Blue.*Health: 400 of 400.*Get in/s);
  await fox.page.keyboard.press("x");
  await expect(ahead).toContainText("Get out");

  const client = new Client(cluster.url);
  await client.guest("Owl");
  const owl = await client.join({ world, viewDistance: 16 });
  try {
    await owl.send("enlist", "blue");
    await owl.until(() => owl.entities.size === 2);
    const [driver] = [...owl.entities.values()].filter(({ isPlayer }) => isPlayer);
    const truck = owl.entities.get(driver.parent!)!;
    const offset = (axis: "x" | "z") => truck.pose().position[axis] - owl.player.position[axis];
    Object.assign(owl.controls, { yaw: Math.atan2(offset("z"), offset("x")), forward: 0.5 });
    await owl.until(() => Math.hypot(offset("x"), offset("z")) < 4);
    owl.controls.forward = 0;
    await owl.interact(truck.id);
    await expect(fox.tag("Owl")).toBeVisible();

    await fox.holdUntil("w", () => owl.until(() => owl.lastHandoff));
    await fox.holdUntil("Space", () => expect(ahead).toContainText(" 0 km/h"));
    await expect(fox.detail("Hex")).toHaveText(`${beyond.q}, ${beyond.r}`);
    await expect(fox.detail("Node")).toHaveText(beyond.node!);
    await expect(fox.detail("Last handoff")).toHaveText(new RegExp(`^\\d+ ms, from ${node}$`));
    expect([owl.place.node, owl.player.ride]).toEqual([beyond.node, { vehicle: truck.id, seat: 1 }]);
    expect([driver.parent, driver.seat]).toEqual([truck.id, 0]);

    await fox.page.keyboard.press("x");
    await owl.until(() => driver.parent === undefined);
    await fox.walk("s", 2);
    expect(fox.loads).toBe(1);
  } finally {
    owl.close();
  }
});

test("a phone follows a game that is rewritten under it, and drives a kind that has no model", async ({
  host,
  join,
}) => {
  const { cluster, url } = await host();
  const fox = await join(url, "Fox", {
    viewport: { width: 360, height: 640 },
    hasTouch: true,
    isMobile: true,
  });
  const { kinds } = await cluster.admin<Schemas["Game"]>("/api/game");
  const truck = kinds.find(({ name }) => name === "truck");
  const cart = {
    ...truck,
    id: 99,
    name: "cart",
    label: "<b>Cart</b>",
    model: null,
    colour: "#ff00ff",
    action: "Hop on",
  };
  await cluster.rewriteGame(
    [
      'local hexshard = require("@hexshard")',
      "function hexshard.on.message(player)",
      "  local at = player:position()",
      '  hexshard.hex.spawn("cart", hexshard.hex.ground(at.x + 5, at.z)):give("supplies", 3)',
      '  hexshard.hex.mark({ owner = "red", contester = "green", progress = 40 })',
      '  player:give("supplies", 7)',
      '  player:give("ore", 2)',
      "end",
      "function hexshard.on.interact(player, cart) player:board(cart) end",
    ],
    { name: "Carts", kinds: [...kinds, cart], commands: [{ name: "cart", label: "Call a cart" }] },
  );

  await fox.page.getByRole("button", { name: "Carts" }).tap();
  await fox.page.getByRole("button", { name: "Call a cart" }).tap();
  await expect(fox.page.getByLabel("In front of you")).toContainText(/^\s*<b>Cart<\/b>.*Holds: 3 Supplies/s);
  await expect(fox.page.getByLabel("Also carried")).toHaveText("Supplies × 7");
  await expect(fox.page.getByRole("radio", { name: "Ore, 2 in the bag" })).toBeInViewport();
  const magenta = async () => fox.colourAhead().then(([red, green, blue]) => Math.min(red, blue) - green);
  await expect.poll(magenta).toBeGreaterThan(80);
  await expect(fox.page.getByRole("region", { name: "Map" })).toContainText("Hex 0, 0 RedGreen at 40%");

  const [start] = await fox.read("Position");
  await fox.page.getByRole("button", { name: "Hop on" }).tap();
  await expect(fox.page.getByRole("button", { name: "Brake" })).toBeVisible();
  await fox.pushStick();
  await expect.poll(async () => (await fox.read("Position"))[0]).toBeGreaterThan(start + 10);
  await fox.touch("touchEnd");
  await fox.page.getByRole("button", { name: "Get out" }).tap();
  await expect(fox.page.getByRole("button", { name: "Jump" })).toBeVisible();
  expect(fox.loads).toBe(1);
});
