import { afterAll, beforeAll, expect, test } from "vitest";
import { gameFolder, png, wav } from "../../../../testing/art.js";
import { Cluster } from "../../../../testing/cluster.js";
import { PrefixProxy } from "../../../../testing/proxy.js";
import { Client, HORIZON_SAMPLES, type Session } from "../../src/index.js";
import { BRICK, enter, record, walk } from "./players.js";

const LOGO = png(4, 4, () => [255, 0, 0]);
const MANIFEST = `
name = "Stall"
[theme]
logo = "logo"
accent = "#e0a030"
[sky]
day_length = 86400
[kinds.chest]
id = 1
size = [1, 1, 1]
cargo = 50
[particles.smoke]
count = 5
[commands.pay]
label = "Pay"
key = "P"
arguments = [{ name = "amount", type = "integer", min = 1, max = 9 }]
`;
const SCRIPT = `
local hexshard = require("@hexshard")
local hex, on = hexshard.hex, hexshard.on

function on.message(player, name)
  local here = player:position()
  if name == "shop" then
    player:show("shop", { type = "window", title = "Shop", children = {
      { type = "field", name = "count", input = "integer", min = 1, max = 5 },
      { type = "button", text = "Buy", action = "buy" },
      { type = "button", text = "Steal", action = "steal", disabled = true },
    } })
  elseif name == "chest" then
    hex.spawn("chest", { x = here.x + 2, y = here.y, z = here.z })
  elseif name == "party" then
    hex.sound("ding", here)
    hex.particles("smoke", here)
    player:set_music("ding")
    player:set_label("Host")
  end
end

function on.interact(player, chest)
  player:show("chest", { type = "window", children = {
    { type = "items", of = player, to = chest },
    { type = "items", of = chest, to = player },
  } })
end

function on.ui(player, id, action, values)
  if action == "buy" then player:give("brick", values.count) end
end
`;

const proxy = new PrefixProxy();
let cluster: Cluster;
beforeAll(async () => {
  const files = {
    "game.toml": MANIFEST,
    "scripts/main.luau": SCRIPT,
    "images/logo.png": LOGO,
    "sounds/ding.wav": wav(),
  };
  await proxy.start();
  cluster = await Cluster.serve({ args: ["--game", gameFolder(files), "--advertise", proxy.url] });
  proxy.port = Number(new URL(cluster.url).port);
});
afterAll(async () => {
  proxy.stop();
  await cluster?.stop();
});

async function firstShown(session: Session) {
  await session.until(() => session.shown().length > 0);
  return session.shown()[0];
}

test("the game, its art and distant land can be fetched with no login", async () => {
  const client = new Client(proxy.url);
  const { presentation, commands } = await client.game();
  expect(presentation.theme.accent).toBe(0xe0a030);
  expect(presentation.theme.logo?.url).toContain(proxy.url);
  expect(Buffer.from(await (await fetch(presentation.theme.logo!.url)).arrayBuffer())).toEqual(LOGO);
  expect(commands).toMatchObject([{ key: "KeyP", arguments: [{ name: "amount", type: "integer", max: 9 }] }]);

  const world = await cluster.flatWorld();
  const { step, heights } = await client.horizon(world, 2, -1, 0);
  expect([step, heights]).toEqual([4, new Uint8Array(HORIZON_SAMPLES ** 2).fill(32)]);
  await expect(client.horizon(world, 2, 100, 0)).rejects.toMatchObject({ code: "not_found" });
});

test("a window outlasts a crossing and a reconnect, and takes only the answers that it offers", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld(), "Ada");
  await ada.send("shop");
  const shop = await firstShown(ada);
  const upsets = [record(ada, "show"), record(ada, "hide")];
  const bricks = ada.inventory.get(BRICK)!;

  await walk(ada, 0, () => ada.lastHandoff);
  await ada.answer(shop, "buy", { count: 2 });
  const statuses = record(ada, "status");
  proxy.cut();
  await ada.answer(shop, "buy", { count: 3 });
  await ada.until(() => ada.inventory.get(BRICK) === bricks + 5);
  expect(statuses.map(({ state }) => state)).toContain("reconnecting");
  expect(upsets).toEqual([[], []]);

  await expect(ada.answer(shop, "steal")).rejects.toMatchObject({ code: "not_offered" });
  await expect(ada.answer({ id: "vault", shared: false }, "buy")).rejects.toMatchObject({
    code: "not_offered",
  });
  await expect(ada.answer(shop, "buy", { count: 6 })).rejects.toMatchObject({
    code: "bad_request",
    message: expect.stringContaining("count"),
  });
  await ada.closeWindow(shop);
  expect(ada.shown()).toEqual([]);
  await expect(ada.answer(shop, "buy", { count: 1 })).rejects.toMatchObject({ code: "not_offered" });
});

test("items move into a chest and back, by the grids of its window", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld(), "Ada");
  await ada.send("chest");
  await ada.until(() => ada.entities.size > 0);
  const [chest] = ada.entities.keys();
  await ada.interact(chest);
  const window = await firstShown(ada);
  const counts = () => [ada.player.id, chest].map((id) => ada.contents(id)?.items.get(BRICK));
  const bricks = ada.inventory.get(BRICK)!;
  await ada.moveItems(window, 0, BRICK, 10);
  await ada.moveItems(window, 1, BRICK, 3);
  await expect.poll(counts).toEqual([bricks - 7, 7]);
});

test("a script's sound, particles, music and label arrive, the sky keeps time, and a rescue respawns", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld(), "Ada");
  const [sounds, bursts, warps] = [record(ada, "sound"), record(ada, "particles"), record(ada, "warp")];
  const { position } = ada.player;
  await ada.send("party");
  await ada.until(() => sounds.length > 0 && bursts.length > 0 && ada.player.music);
  expect(sounds).toMatchObject([{ type: { file: { path: "sounds/ding.wav" } }, position }]);
  expect(bursts).toMatchObject([{ type: { count: 5 }, position }]);
  expect(ada.game.presentation.sounds.get(ada.player.music!)).toBe(sounds[0].type);
  expect(ada.player.label).toBe("Host");
  const hoursOff = ada.timeOfDay()! - ((Date.now() / 3_600_000) % 24);
  expect(Math.cos((hoursOff / 12) * Math.PI)).toBeCloseTo(1, 5);
  await ada.rescue();
  await ada.until(() => warps.length > 0 && ada.player.health > 0);
});

test("a window closes cleanly when its server crashes", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld(), "Ada");
  await ada.send("shop");
  const shop = await firstShown(ada);
  const hidden = record(ada, "hide");
  await cluster.control.restart();
  await expect(ada.answer(shop, "buy", { count: 1 })).rejects.toMatchObject({ code: "not_offered" });
  expect([hidden, ada.shown()]).toEqual([[shop], []]);
});
