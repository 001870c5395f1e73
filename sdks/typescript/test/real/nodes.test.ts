import { afterAll, beforeAll, expect, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { HexGrid } from "../../src/index.js";
import { beside, BRICK, enter, record, seesInPlace, walk } from "./players.js";

let cluster: Cluster;
beforeAll(async () => void (cluster = await Cluster.withNodes(["alpha", "beta"])));
afterAll(() => cluster?.stop());

test("a player crosses and comes back, and neither they nor a watcher lose sight of the other", async () => {
  const world = await cluster.flatWorld({ hex_radius: 64 });
  const [ada, bo] = [await enter(cluster.url, world, "Ada"), await enter(cluster.url, world, "Bo")];
  const border = new HexGrid(64).inradius;
  await Promise.all([ada, bo].map((player) => walk(player, 0, () => player.player.position.x > border - 6)));
  await Promise.all([
    seesInPlace(ada, bo),
    seesInPlace(bo, ada),
    ada.until(() => ada.borders[0].state === "open"),
  ]);
  const upsets = [record(ada, "leave"), record(bo, "leave"), record(ada, "warp")];
  const handoffs = record(ada, "handoff");

  await walk(ada, 0.1, () => handoffs.length === 1);
  expect(ada.controls.yaw).toBe(0.1);
  await seesInPlace(bo, ada);
  const cell = { x: Math.floor(border) - 1, y: 32, z: Math.floor(ada.player.position.z) + 3 };
  await ada.placeBlock(cell, BRICK);
  await bo.until(() => bo.blocks.get(cell) === BRICK);
  await walk(ada, Math.PI, () => handoffs.length === 2);
  await seesInPlace(bo, ada);

  expect(handoffs.map(({ to }) => to.hex)).toEqual([
    { q: 1, r: 0 },
    { q: 0, r: 0 },
  ]);
  expect(ada.blocks.get(cell)).toBe(BRICK);
  expect(upsets).toEqual([[], [], []]);
});

test("a player whose node is paused, and then one whose node is killed, plays on at the other", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld(), "Ada");
  const first = ada.place.node;
  cluster.node(first).signal("SIGSTOP");
  await ada.placeBlock(beside(ada, 0, 3), BRICK);
  const second = ada.place.node;
  expect(second).not.toBe(first);

  await cluster.node(first).restart();
  await cluster.node(second).kill();
  await ada.removeBlock(beside(ada, 0, 3));
  expect(ada.place.node).toBe(first);
  expect(ada.blocks.get(beside(ada, 0, 3))).toBe(0);
});
