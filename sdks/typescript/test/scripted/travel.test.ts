import { expect, test } from "vitest";
import { blockOfColour, colourOfBlock, mayBuildAt } from "../../src/index.js";
import * as say from "./frames.js";
import { refusal, Stage, STONE } from "./stage.js";

const CELL = { x: 3, y: 32, z: 3 };

async function setOff(stage: Stage) {
  stage.control = "s2";
  const trip = stage.session.travel({ zone: "z1" });
  await stage.settle();
  return { trip, next: stage.latest };
}

test("travel leaves behind the world's chunks, entities, inputs and requests", async () => {
  const stage = await Stage.playing();
  const { session, latest: old } = stage;
  old.send(say.describe(4, "Bo", 100), say.snapshot(1, [4, CELL]));
  const [travels, unloaded] = [stage.record("travel"), stage.record("chunkUnloaded")];
  const loaded = session.blocks.loaded();
  expect(session.entities.size).toBe(1);
  old.pace = 0;
  await stage.run(200);
  const placing = session.placeBlock(CELL, STONE);
  const { trip, next } = await setOff(stage);
  old.send(say.close("replaced"));
  next.welcome(2, { zone: "z1" });
  await trip;

  await expect(placing).rejects.toMatchObject({ code: "closed" });
  expect([next.got("input"), next.got("request"), session.entities.size]).toEqual([[], [], 0]);
  expect(unloaded).toEqual(loaded);
  expect(travels).toMatchObject([{ from: { worldId: "w1" }, to: { kind: "owned", size: { x: 64 } } }]);
  await stage.run(200);
  expect([session.status.state, session.blocks.get(CELL)]).toEqual(["playing", 0]);
});

test("a chunk that was asked for before travel is not taken for the new zone's", async () => {
  let release = async () => {};
  const stage = await Stage.playing((stage) => {
    stage.stored({ x: 0, y: 1, z: 0 }).blocks.fill(STONE);
    release = stage.holdChunks();
  });
  const releaseOld = release;
  stage.stored({ x: 0, y: 1, z: 0 }).blocks.fill(0);
  const { next } = await setOff(stage);
  release = stage.holdChunks();
  next.welcome(2, { zone: "z1" });
  await releaseOld();
  expect(stage.session.blocks.loaded()).toEqual([]);
  await release();
  expect(stage.session.blocks.get(CELL)).toBe(0);
});

test("travel that control or the zone's server refuses leaves the player playing", async () => {
  const stage = await Stage.playing();
  stage.control = refusal("forbidden", 403);
  await expect(stage.session.travel({ zone: "z1" })).rejects.toMatchObject({ code: "forbidden" });
  const { trip, next } = await setOff(stage);
  next.send(say.close("banned"));
  await expect(trip).rejects.toMatchObject({ code: "banned" });
  await stage.run(500);
  expect([stage.session.status.state, stage.session.place.serverId]).toEqual(["playing", "s1"]);
});

test("terms decide where an edit is predicted, and game events arrive parsed", async () => {
  const stage = await Stage.playing();
  const { session } = stage;
  const events = stage.record("gameEvent");
  const { next } = await setOff(stage);
  next.welcome(2, { zone: "z1", also: [say.terms(CELL, CELL), say.gameEvent('{"round":2}')] });
  await stage.run(200);
  const outside = { ...CELL, x: 4 };
  [CELL, outside].forEach((cell) => void session.placeBlock(cell, STONE));
  expect([CELL, outside].map((cell) => mayBuildAt(session.place, cell))).toEqual([true, false]);
  expect([CELL, outside].map((cell) => session.blocks.get(cell))).toEqual([STONE, 0]);
  expect(events).toEqual([{ round: 2 }]);
});

test("every plain block has a colour that leads back to it", () => {
  const blocks = Array.from({ length: 0x7fff }, (_, n) => 0x8000 + n);
  expect(blocks.map((block) => blockOfColour(colourOfBlock(block)!))).toEqual(blocks);
  expect([0xff0000, 0xffffff].map(blockOfColour)).toEqual([0xfc00, 0xfffe]);
  expect([STONE, 0xffff].map(colourOfBlock)).toEqual([undefined, undefined]);
});
