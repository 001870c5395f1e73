import { HexGrid, ringOf } from "@hexshard/sdk";
import { expect, test } from "vitest";
import { gapToRim, planTiles, sideOf, type TileAddress, tileKey } from "./plan.ts";

const WORLD = { grid: new HexGrid(256), rings: 20 };
const DETAIL = { split: 1, stride: 1, reach: 4000 } as const;
const HERE = { x: 700, z: -333 };

const holding = (tiles: TileAddress[], x: number, z: number) =>
  tiles.filter(
    (tile) => Math.floor(x / sideOf(tile.level)) === tile.x && Math.floor(z / sideOf(tile.level)) === tile.z,
  );

/** Points on a spiral around the camera, out to some metres. */
const around = (camera: typeof HERE, metres: number) =>
  Array.from({ length: 500 }, (_, n) => [
    camera.x + (metres * n * Math.cos(n)) / 500,
    camera.z + (metres * n * Math.sin(n)) / 500,
  ]);

test("the nearest tiles are asked for first, and together they cover the ground once", () => {
  const first = planTiles(WORLD, HERE, DETAIL, () => false);
  expect([first.shown, first.reach, first.missing[0]]).toEqual([[], 0, { level: 2, x: 5, z: -3 }]);

  const loaded = new Set(first.missing.map(tileKey));
  const { shown, missing, reach } = planTiles(WORLD, HERE, DETAIL, (tile) => loaded.has(tileKey(tile)));
  expect([missing, reach]).toEqual([[], 4000]);
  for (const [x, z] of around(HERE, 4000)) expect(holding(shown, x, z)).toHaveLength(1);
});

test("while a walker's new tiles are on their way, the old ones stand in", () => {
  const loaded = new Set(planTiles(WORLD, HERE, DETAIL, () => false).missing.map(tileKey));
  const there = { x: HERE.x + 150, z: HERE.z + 90 };
  const { shown, missing, reach } = planTiles(WORLD, there, DETAIL, (tile) => loaded.has(tileKey(tile)));
  expect(missing).not.toEqual([]);
  expect(reach).toBeGreaterThan(3500);
  for (const [x, z] of around(there, reach)) expect(holding(shown, x, z)).toHaveLength(1);
});

test("a tiny world needs only the four tiles that meet in it", () => {
  const { missing } = planTiles({ grid: new HexGrid(32), rings: 1 }, { x: 0, z: 0 }, DETAIL, () => false);
  expect(missing.map(tileKey).sort()).toEqual(["2/-1/-1", "2/-1/0", "2/0/-1", "2/0/0"]);
});

test("the gap to the rim closes at the last hex's outer edge", () => {
  const { grid } = WORLD;
  const rim = grid.centre({ q: 20, r: 0 }).x + grid.inradius;
  expect(ringOf(grid.locate(rim + 1, 0))).toBe(21);
  expect([0, rim - 10, rim + 1].map((x) => Math.round(gapToRim(WORLD, x, 0)))).toEqual([Infinity, 10, 0]);
});
