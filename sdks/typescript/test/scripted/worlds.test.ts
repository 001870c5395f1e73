import { expect, test } from "vitest";
import * as say from "./frames.js";
import { BLUE, gameAt, SUPPLIES } from "./manifest.js";
import { EAST, refusal, Stage, STONE } from "./stage.js";

const CELL = { x: 3, y: 32, z: 3 };
const FACTION = 3;

/** Ends the connection as a portal or a reset does, and lets the session connect to the next server. */
async function move(stage: Stage, to: string) {
  stage.control = to;
  stage.latest.isTicking = false;
  stage.latest.send(say.close("moved"));
  await stage.run(100);
  return stage.latest;
}

test("a portal's first frame is read by the new game, and nothing of the old one is left", async () => {
  const stage = await Stage.playing();
  const { session } = stage;
  const sign = { type: "hud", children: [] };
  stage.latest.send(
    say.inventory([SUPPLIES, 5]),
    say.described(say.SELF, 0, { [FACTION]: BLUE }),
    say.show("sign", sign),
  );
  session.hold(SUPPLIES);
  const heard: string[] = [];
  for (const name of ["hide", "game", "enter", "show", "travel", "gameEvent"] as const) {
    session.on(name, () => heard.push(`${name} in ${session.game.id}`));
  }

  stage.zone = "z1";
  stage.games.set("z1", gameAt(7, "g2"));
  const next = await move(stage, "s2");
  const also = [
    say.gameEvent("1"),
    say.show("sign", sign),
    say.describe(4, "Bo", 100),
    say.snapshot(1, [4, CELL]),
  ];
  next.welcome(2, { zone: "z1", also });
  expect([session.inventory.size, session.held(), session.player.faction]).toEqual([0, undefined, undefined]);
  await stage.run(100);
  expect(heard).toEqual([
    "hide in g1",
    "game in g2",
    "enter in g2",
    "show in g2",
    "travel in g2",
    "gameEvent in g2",
  ]);
});

test("a portal waits until the game beyond it can be fetched", async () => {
  const stage = await Stage.playing();
  [stage.zone, stage.revision] = ["z1", refusal("unavailable")];
  await move(stage, "s2");
  expect([stage.servers.length, stage.session.status.state]).toEqual([1, "reconnecting"]);
  stage.revision = 2;
  await stage.run(2500);
  stage.latest.welcome(2, { zone: "z1" });
  expect([stage.session.game.revision, stage.session.status.state]).toEqual([2, "playing"]);
});

test("chunks and requests outlast a new server, but not a reset", async () => {
  const stage = await Stage.playing((stage) => stage.build(CELL, STONE));
  const { session } = stage;
  const resets = stage.record("reset");
  const placing = session.placeBlock({ ...CELL, x: 5 }, STONE);
  (await move(stage, "s2")).welcome(2);
  expect([session.blocks.get(CELL), stage.latest.got("request").length, resets]).toEqual([STONE, 1, []]);

  stage.build(CELL, 0);
  stage.timesReset = 1;
  const release = stage.holdChunks();
  (await move(stage, "s3")).welcome(3);
  expect([session.blocks.loaded(), stage.latest.got("request"), resets]).toEqual([[], [], [session.place]]);
  await expect(placing).rejects.toMatchObject({ code: "closed" });
  await release();
  await stage.run(100);
  expect(session.blocks.get(CELL)).toBe(0);
});

test.each(["ends", "falls silent"])(
  "a channel's lines keep their order at a border, where the old server %s",
  async (how) => {
    const stage = await Stage.playing();
    const [source, lines] = [stage.latest, stage.record("chat")];
    const texts = () => lines.map(({ text }) => text);
    source.send(say.borderOpen(0, "s2"));
    await stage.settle();
    source.isTicking = false;
    stage.latest.welcome(2, {
      hex: EAST,
      from: source,
      also: [say.chat("second", "world"), say.chat("aloud")],
    });
    source.send(say.chat("first", "world"));
    expect(texts()).toEqual(["aloud", "first"]);
    if (how === "ends") source.send(say.close("crossed"));
    else await stage.run(2100);
    expect(texts()).toEqual(["aloud", "first", "second"]);
    expect(lines.map(({ channel }) => channel)).toEqual([undefined, "world", "world"]);
  },
);
