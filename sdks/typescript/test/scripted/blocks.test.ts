import { expect, test } from "vitest";
import { cellIndex, chunkKey } from "../../src/world/space.js";
import * as say from "./frames.js";
import { EAST, ORIGIN, refusal, Stage, STONE } from "./stage.js";

const CHUNK = { x: 0, y: 1, z: 0 };
const CELL = { x: 3, y: 32, z: 0 };
const OTHER = { x: 4, y: 32, z: 0 };
const [BRICK, GOLD] = [9, 11];

const edit = (version: number, block: number, cell = CELL) =>
  say.edits(ORIGIN, CHUNK, version, [cellIndex(cell), block]);

function store(stage: Stage, version: number, block: number): void {
  stage.stored(CHUNK).versions = [[ORIGIN, version]];
  stage.stored(CHUNK).blocks[cellIndex(CELL)] = block;
}

const fetchesOfChunk = (stage: Stage) =>
  stage.fetches.flat().filter((at) => chunkKey(at) === chunkKey(CHUNK)).length;

test("chunks load in a sphere, nearest first, and unload behind the player", async () => {
  const stage = await Stage.playing((stage) => (stage.session.blocks.viewDistance = 40));
  const { blocks } = stage.session;
  const order = stage.fetches.flat().map(chunkKey);
  expect(order.slice(0, 2).sort()).toEqual(["0,0,0", "0,1,0"]);
  expect(order).toContain("1,1,0");
  expect(order).not.toContain("1,1,1");
  expect(blocks.loaded().map(chunkKey).sort()).toEqual(order.toSorted());
  expect(blocks.missing).toBe(0);

  const unloaded = stage.record("chunkUnloaded");
  stage.latest.body = { ...stage.latest.body, position: { x: 500_000, y: 32_000, z: 500 } };
  await stage.run(100);
  expect(unloaded.map(chunkKey).sort()).toEqual(order.toSorted());
  expect(blocks.get({ x: 500, y: 31, z: 0 })).toBe(STONE);
});

test("a failed fetch is reported and tried again", async () => {
  const failure = Promise.reject(refusal("unavailable"));
  failure.catch(() => {});
  const stage = await Stage.playing((stage) => (stage.chunkGate = failure));
  const errors = stage.record("chunkError");
  await stage.run(3000);
  expect(errors[0].code).toBe("unavailable");
  expect(stage.fetches.length).toBeLessThan(10);
  stage.chunkGate = undefined;
  await stage.run(2100);
  expect(stage.session.blocks.get(CELL)).toBe(0);
});

test("edits apply once each, by the version of their own hex's part", async () => {
  const stage = await Stage.playing();
  const changes = stage.record("chunkChanged");
  stage.latest.send(
    edit(1, BRICK),
    edit(2, GOLD),
    edit(1, BRICK),
    say.edits(EAST, CHUNK, 1, [cellIndex(OTHER), BRICK]),
  );
  expect([CELL, OTHER].map((cell) => stage.session.blocks.get(cell))).toEqual([GOLD, BRICK]);
  expect(changes.map(({ cells }) => cells)).toEqual([[CELL], [CELL], [OTHER]]);
  expect(changes.map(({ previous }) => previous)).toEqual([[0], [BRICK], [0]]);
  // The neighbour was all air too, and shared the edited chunk's array.
  expect(stage.session.blocks.get({ ...CELL, z: -32 })).toBe(0);
  expect(stage.session.blocks.uniform(CHUNK)).toBeUndefined();
  await stage.run(100);
  expect(fetchesOfChunk(stage)).toBe(1);
});

test("an edit that lands while its chunk is loading is neither lost nor doubled", async () => {
  const stage = new Stage();
  store(stage, 2, GOLD);
  const release = stage.holdChunks();
  stage.session.poll();
  await stage.settle();
  stage.latest.welcome(1);
  stage.latest.send(edit(1, BRICK), edit(3, BRICK, OTHER));
  await release();
  expect([CELL, OTHER].map((cell) => stage.session.blocks.get(cell))).toEqual([GOLD, BRICK]);
  await stage.run(500);
  expect(fetchesOfChunk(stage)).toBe(1);
});

test.each([
  ["a gap in the edits", edit(5, GOLD)],
  ["a later version", say.version(ORIGIN, CHUNK, 5)],
])("%s fetches the chunk again, loaded or loading", async (_, message) => {
  for (const isLoading of [false, true]) {
    let release = async () => {};
    const stage = await Stage.playing((stage) => isLoading && (release = stage.holdChunks()));
    store(stage, 5, GOLD);
    stage.latest.send(message);
    await release();
    await stage.run(500);
    expect(stage.session.blocks.get(CELL)).toBe(GOLD);
    expect(fetchesOfChunk(stage)).toBe(2);
  }
});

test("a refused edit rolls back to what the server has by then", async () => {
  const stage = await Stage.playing();
  const refusals = stage.record("refused");
  const placing = stage.session.placeBlock(CELL, BRICK);
  expect(stage.session.blocks.get(CELL)).toBe(BRICK);
  stage.latest.send(edit(1, GOLD), say.refused(1, "cell_occupied"));
  await expect(placing).rejects.toMatchObject({ code: "cell_occupied" });
  expect(stage.session.blocks.get(CELL)).toBe(GOLD);
  expect(refusals).toHaveLength(1);
});

test("an edit that follows its Accepted, as across a border, does not flicker", async () => {
  const stage = await Stage.playing();
  const changes = stage.record("chunkChanged");
  const placing = stage.session.placeBlock(CELL, BRICK);
  stage.latest.send(say.accepted(1));
  await placing;
  await stage.run(200);
  stage.latest.send(edit(1, BRICK));
  expect(changes).toHaveLength(1);
  stage.latest.send(edit(2, 0));
  expect(stage.session.blocks.get(CELL)).toBe(0);
});

test("a place and a remove of one cell show the later throughout, even across a reload", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  void session.placeBlock(CELL, BRICK);
  void session.removeBlock(CELL);
  store(stage, 1, BRICK);
  server.send(say.version(ORIGIN, CHUNK, 1), say.accepted(1));
  await stage.run(100);
  expect(fetchesOfChunk(stage)).toBe(2);
  expect(session.blocks.get(CELL)).toBe(0);
  server.send(say.refused(2, "bag_full"));
  expect(session.blocks.get(CELL)).toBe(BRICK);
});

test("a block is not predicted inside the player", async () => {
  const stage = await Stage.playing();
  void stage.session.placeBlock({ x: 0, y: 33, z: 0 }, BRICK);
  expect(stage.session.blocks.get({ x: 0, y: 33, z: 0 })).toBe(0);
  expect(stage.latest.got("request")).toHaveLength(1);
});

test("requests that the server would end the connection for are refused by name, unsent", async () => {
  const { session, latest: server } = await Stage.playing();
  await expect(session.placeBlock({ ...CELL, y: NaN }, BRICK)).rejects.toThrow("y is NaN");
  await expect(session.give(4, 1, -1)).rejects.toMatchObject({ code: "bad_request" });
  await expect(session.say("x".repeat(1_000_000))).rejects.toMatchObject({ code: "too_large" });
  expect(server.got("request")).toEqual([]);
  for (let count = 0; count < 128; count++) void session.say("hello");
  await expect(session.say("one more")).rejects.toMatchObject({ code: "too_many_pending" });
});

test("a ray finds the first solid block and the face that it enters by", async () => {
  const stage = await Stage.playing();
  const { blocks } = stage.session;
  stage.latest.send(edit(1, 12), edit(2, BRICK, OTHER));
  const eye = { x: 0.5, y: 32.5, z: 0.5 };
  const east = { x: 2, y: 0, z: 0 };
  expect(blocks.raycast(eye, east, 5)).toEqual({
    cell: OTHER,
    block: BRICK,
    normal: { x: -1, y: 0, z: 0 },
    position: { x: 4, y: 32.5, z: 0.5 },
    distance: 3.5,
  });
  expect(blocks.raycast(eye, east, 3)).toBeUndefined();
  expect(blocks.raycast(eye, { x: -4, y: -1, z: -2.5 }, 5)).toMatchObject({
    cell: { x: -2, y: 31, z: -1 },
    normal: { x: 0, y: 1, z: 0 },
  });
  expect(blocks.raycast(eye, { x: 0, y: 1, z: 0 }, Infinity)).toBeUndefined();
  expect(blocks.raycast(eye, { x: 0, y: 0, z: 0 }, 5)).toBeUndefined();
});

test("a padded chunk holds the rim of all its neighbours", async () => {
  const stage = await Stage.playing((stage) => {
    for (const x of [-1, 0]) {
      for (const z of [-1, 0])
        stage.stored({ x, y: 1, z }).blocks.forEach((_, i, all) => (all[i] = (i + 3 * x + 5 * z + 8) % 11));
    }
  });
  const { blocks } = stage.session;
  for (const position of [CHUNK, { x: -1, y: 0, z: -1 }]) {
    const expected = Uint16Array.from({ length: 34 ** 3 }, (_, i) => {
      const [x, z, y] = [i % 34, Math.floor(i / 34) % 34, Math.floor(i / 34 ** 2)];
      return (
        blocks.get({ x: position.x * 32 + x - 1, y: position.y * 32 + y - 1, z: position.z * 32 + z - 1 }) ??
        99
      );
    });
    expect(blocks.padded(position, 99)).toEqual(expected);
  }
});
