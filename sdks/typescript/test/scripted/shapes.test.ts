import { expect, test } from "vitest";
import { blockOfColour, variantFor } from "../../src/index.js";
import * as say from "./frames.js";
import { DOOR, gameAt, LADDER, MECHANICS, ORE, SLAB, STAIRS } from "./manifest.js";
import { Stage, STONE } from "./stage.js";

const at = (x: number, y = 32) => ({ x, y, z: 0 });
const [EAST, WEST, UP, DOWN] = [at(1, 0), at(-1, 0), at(0, 1), at(0, -1)];

/** With a row of blocks east of the player, from x = 2. */
async function withRow(...blocks: number[]) {
  const stage = await Stage.playing((stage) =>
    blocks.forEach((block, index) => stage.build(at(2 + index), block)),
  );
  stage.latest.adopt(MECHANICS);
  return { stage, session: stage.session, server: stage.latest };
}

test("a ray passes over a slab, meets the riser of stairs, and picks a ladder only when asked", async () => {
  const { blocks } = (await withRow(SLAB, LADDER, STAIRS)).session;
  const from = (x: number, y: number) => ({ x, y, z: 0.5 });
  expect(blocks.raycast(from(0.5, 32.25), EAST, 9)).toMatchObject({
    block: SLAB,
    normal: WEST,
    distance: 1.5,
  });
  expect(blocks.raycast(from(2.5, 35), DOWN, 9)).toMatchObject({
    block: SLAB,
    normal: UP,
    position: from(2.5, 32.5),
  });
  expect(blocks.raycast(from(0.5, 32.75), EAST, 9)).toMatchObject({
    block: STAIRS,
    normal: WEST,
    distance: 4,
  });
  expect(blocks.raycast(from(0.5, 32.75), EAST, 3.9)).toBeUndefined();

  const pick = (x: number) => blocks.raycast(from(x, 32.75), EAST, 9, { passable: true });
  expect(pick(0.5)).toMatchObject({ block: LADDER, cell: at(3), distance: 3.375 });
  expect(pick(3.9)?.block, "from within the ladder").toBe(STAIRS);
});

test.each([
  ["slab", 0, UP, 32, SLAB],
  ["slab", 0, DOWN, 34, SLAB + 1],
  ["slab", 0, WEST, 32.25, SLAB],
  ["slab", 0, WEST, -0.25, SLAB + 1],
  ["stairs", 1.4, UP, 32, STAIRS + 1],
  ["stairs", -1.4, WEST, 32, STAIRS + 3],
  ["ladder", 1.4, EAST, 32, LADDER + 2],
  ["ladder", 1.4, UP, 32, LADDER + 1],
  ["door", 3 * Math.PI, UP, 32, DOOR + 2],
  ["stone", 2, WEST, 32.75, STONE],
])("%s placed along yaw %d on the face %j at height %d is block %i", (name, yaw, normal, y, block) => {
  expect(variantFor(gameAt(1).block(name)!, yaw, { normal, position: at(0, y) })).toBe(block);
});

test("every variant is of its block's type and takes its item", () => {
  const game = gameAt(1);
  expect([game.block(DOOR + 7)?.name, game.item(STAIRS + 3)?.id, game.block(DOOR + 8)]).toEqual([
    "door",
    STAIRS,
    undefined,
  ]);
  expect(game.block(SLAB)?.variants[1]).toEqual([{ min: { x: 0, y: 0.5, z: 0 }, max: { x: 1, y: 1, z: 1 } }]);
  expect(game.block(blockOfColour(0xff0000))).toMatchObject({ colour: 0xff0000, shape: "cube" });
  expect(() => variantFor(game.block("door")!, NaN, { normal: UP, position: UP })).toThrow("yaw is NaN");
});

test("a block shows at once in the player's own cell only if its form leaves them room", async () => {
  const { session } = await withRow(LADDER);
  const shown = (block: number) => {
    void session.placeBlock(at(0), block);
    return session.blocks.get(at(0));
  };
  expect([shown(SLAB), shown(DOOR), shown(LADDER)]).toEqual([0, DOOR, DOOR]);
  void session.removeBlock(at(2));
  expect(session.blocks.get(at(2))).toBe(0);
});

test("a door opens at once, and shuts again if the server refuses", async () => {
  const { session, server } = await withRow(DOOR + 2);
  const opening = session.open(at(2), true);
  expect(session.form(at(2))).toEqual(MECHANICS.forms.get(DOOR + 6));
  server.send(say.refused(1, "refused"));
  await expect(opening).rejects.toMatchObject({ code: "refused" });
  expect(session.blocks.get(at(2))).toBe(DOOR + 2);
});

test("a slow block stays while it is dug, and a dig that was given up does not start again on a new server", async () => {
  const { stage, session, server } = await withRow(ORE);
  void session.removeBlock(at(2));
  expect(session.blocks.get(at(2))).toBe(ORE);
  session.stopDigging();
  void session.say("enough");
  const asked = ({ received }: typeof server) =>
    received.map(({ kind }) => kind).filter((kind) => kind === "request" || kind === "stopDigging");
  server.break();
  await stage.run(1000);
  stage.latest.welcome(2);
  expect([asked(server), asked(stage.latest)]).toEqual(Array(2).fill(["request", "stopDigging", "request"]));
});
