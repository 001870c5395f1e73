import { expect, test } from "vitest";
import * as say from "./frames.js";
import { BLUE, gameAt, SUPPLIES, TRUCK_KIND } from "./manifest.js";
import { EAST, Stage } from "./stage.js";

const CHEST = 7;
const text = (words: string) => ({
  type: "hud",
  anchor: "top",
  plate: true,
  children: [{ type: "text", text: words }],
});
const chest = {
  type: "window",
  closable: true,
  children: [{ type: "tabs", tabs: [{ title: "Chest", children: [{ type: "items", grid: 0, of: CHEST }] }] }],
};

/** Each event in order, as `show player:shop`. */
function follow({ session }: Stage): string[] {
  const events: string[] = [];
  session.on("show", ({ key }) => events.push(`show ${key}`));
  session.on("hide", ({ key }) => events.push(`hide ${key}`));
  return events;
}

test("a root is replaced in its place, apart from the zone's of the same id, and a repeat is no event", async () => {
  const stage = await Stage.playing();
  const events = follow(stage);
  stage.latest.send(say.show("score", text("1")), say.show("score", text("All"), true));
  stage.latest.send(say.show("score", text("1")));
  stage.latest.send(say.show("score", text("2")), say.hide("unknown"));
  expect(stage.session.shown()).toMatchObject([
    { id: "score", shared: false, widget: text("2") },
    { id: "score", shared: true, widget: text("All") },
  ]);
  stage.latest.send(say.hide("score", true));
  stage.session.close();
  expect(events).toEqual([
    "show player:score",
    "show zone:score",
    "show player:score",
    "hide zone:score",
    "hide player:score",
  ]);
});

test("after a crossing what is shown again stays untouched, the rest goes, and the old server has no say", async () => {
  const stage = await Stage.playing();
  const old = stage.latest;
  old.send(say.show("chest", chest), say.show("weather", text("Rain"), true), say.borderOpen(0, "s2"));
  await stage.settle();
  const [before] = stage.session.shown();
  const events = follow(stage);
  stage.latest.welcome(2, { hex: EAST, from: old, also: [say.show("chest", chest)] });
  old.send(say.hide("chest"), say.show("late", text("Late")));
  expect(events).toEqual(["hide zone:weather"]);
  expect(stage.session.shown()).toHaveLength(1);
  expect(stage.session.shown()[0]).toBe(before);
});

test("a thing's contents are there when its window shows, and are forgotten with it", async () => {
  const stage = await Stage.playing();
  const { session } = stage;
  const changed = stage.record("contents");
  const found: unknown[] = [];
  session.on("show", () => found.push(session.contents(CHEST)));
  stage.latest.send(
    say.show("chest", chest),
    say.contents(CHEST, [[SUPPLIES, 3]], [[9, SUPPLIES, '{"wet":true}']]),
  );
  expect(found).toEqual([
    { items: new Map([[SUPPLIES, 3]]), uniqueItems: [{ id: 9, item: SUPPLIES, data: { wet: true } }] },
  ]);
  stage.latest.send(say.inventory([SUPPLIES, 1]), say.show("score", text("1")));
  expect([say.SELF, CHEST].map((id) => session.contents(id)?.items.get(SUPPLIES))).toEqual([1, 3]);
  expect(changed).toEqual([CHEST, say.SELF]);
  stage.latest.send(say.hide("chest"));
  expect(session.contents(CHEST)).toBeUndefined();
});

test("a move of no items is refused before it is sent", async () => {
  const stage = await Stage.playing();
  await expect(stage.session.moveItems({ id: "chest" }, 0, SUPPLIES, 0)).rejects.toThrow("count is 0");
  expect(stage.latest.got("request")).toEqual([]);
});

test("sounds, particles and clips come in metres with their types, and unknown ones are left out", async () => {
  const stage = await Stage.playing();
  const [sounds, bursts, clips] = [stage.record("sound"), stage.record("particles"), stage.record("animate")];
  const there = { x: 1500, y: 32_000, z: -250 };
  stage.latest.send(say.sound("boom", there), say.sound("boom"), say.sound("constructor"));
  stage.latest.send(say.particles("smoke", there), say.particles("newer", there), say.animate(CHEST, "open"));
  const position = { x: 1.5, y: 32, z: -0.25 };
  const boom = { volume: 0.5, range: 64, pitchSpread: 0.1, file: { url: "/api/game/files/b00" } };
  expect(sounds).toMatchObject([
    { type: boom, position },
    { type: boom, position: undefined },
  ]);
  expect(bursts).toMatchObject([
    { type: { count: 20, colour: 0x888888, size: 0.2, gravity: -1, lifetime: 1.5 }, position },
  ]);
  expect(clips).toEqual([{ entity: CHEST, name: "open" }]);
});

test("the time of day runs on from the server's clock", async () => {
  const stage = await Stage.playing();
  const dayMs = 240_000;
  stage.latest.send(say.clock(7_000_000 * dayMs + dayMs / 4));
  expect(stage.session.timeOfDay()).toBeCloseTo(6);
  expect(stage.session.timeOfDay(stage.now() + dayMs * 0.8)).toBeCloseTo(1.2);
});

test("a model is a script's, else a faction's or a kind's, else that of all players", async () => {
  const stage = await Stage.playing();
  const { session } = stage;
  const { presentation } = session.game;
  const ownAfter = (properties: Record<number, number | string | undefined>) => {
    stage.latest.send(say.described(say.SELF, 0, properties));
    return presentation.modelOf(session.player)?.key;
  };
  expect([{}, { 3: BLUE }, { 11: "lorry" }, { 11: undefined }].map(ownAfter)).toEqual([
    "walker",
    "knight",
    "lorry",
    "knight",
  ]);

  const spot = { x: 3, y: 32, z: 0 };
  stage.latest.send(
    say.described(5, TRUCK_KIND, { 3: BLUE, 12: "For sale", 13: "Rock" }),
    say.snapshot(1, [5, spot]),
  );
  const truck = session.entities.get(5)!;
  expect([truck.label, truck.animation]).toEqual(["For sale", "Rock"]);
  expect(presentation.modelOf(truck)).toMatchObject({
    voxels: "lorry.vox",
    file: undefined,
    height: 2,
    yaw: Math.PI / 2,
  });
  expect(presentation.models.get("knight")?.links.get("skin%20a.png")?.path).toBe("models/skin a.png");
});

test("music that a script stopped while the connection was down does not play on", async () => {
  const stage = await Stage.playing();
  const { session, latest: old } = stage;
  old.send(say.described(say.SELF, 0, { 0: "Ada", 12: "Hero", 14: "boom" }), say.close("moved"));
  await stage.settle();
  stage.latest.welcome(2, { from: old });
  expect([session.player.label, session.player.music]).toEqual(["Hero", "boom"]);
  stage.latest.send(say.describe(say.SELF, "Ada", 100), say.described(say.SELF, 0, { 12: "Hero" }));
  expect([session.player.label, session.player.music]).toEqual(["Hero", undefined]);
});

test("every item has a label, and a block its faces", () => {
  const { presentation } = gameAt(1);
  expect(["supplies", "iron_ore"].map((name) => presentation.item(name).label)).toEqual([
    "Rations",
    "Iron ore",
  ]);
  expect(presentation.item("ore").faces?.map((face) => face?.id)).toEqual([
    undefined,
    undefined,
    "0e",
    "0e",
    undefined,
    undefined,
  ]);
  expect(presentation.projectile("shell")).toMatchObject({
    sound: { key: "boom" },
    particles: { key: "smoke" },
  });
});
