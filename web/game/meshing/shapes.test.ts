import { describe, expect, test } from "vitest";
import { fieldIndex, FIELD_CHUNKS, LightField } from "./light.ts";
import { type BlockLook, Mesher } from "./mesher.ts";
import { STEPS_PER_CELL, type Surface } from "./quads.ts";
import { WHOLE } from "./shapes.ts";
import { cellIndex, emptyVolume } from "./volume.ts";

const [STONE, WATER, SLAB, STAIRS, GLASS, LAMP, SHUT, OPEN, BUSH] = [
  1, 12, 100, 101, 102, 103, 104, 105, 106,
];
const LOWER = { min: [0, 0, 0], max: [1, 0.5, 1] };
const LOOKS: BlockLook[] = [
  { id: STONE },
  { id: WATER, solid: false },
  { id: SLAB, boxes: [LOWER] },
  { id: STAIRS, boxes: [LOWER, { min: [0.5, 0.5, 0], max: [1, 1, 1] }] },
  { id: GLASS, seeThrough: true },
  { id: LAMP, light: 4 },
  { id: SHUT, boxes: [{ min: [0.875, 0, 0], max: [1, 1, 1] }] },
  { id: OPEN, boxes: [{ min: [0, 0, 0.875], max: [1, 1, 1] }] },
  { id: BUSH, boxes: [WHOLE] },
].map((look) => ({ solid: true, look: look.id, ...look }));

/** Of blocks in a row along x, from 0, 0, 0. */
function meshOf(...row: number[]) {
  const volume = emptyVolume();
  row.forEach((block, x) => (volume[cellIndex(x, 0, 0)] = block));
  return new Mesher(LOOKS).mesh(volume);
}

const quadCount = ({ indices }: Surface) => indices.length / 6;

function cornersOf({ vertices, fractions }: Surface): number[][] {
  const byte = (word: number, axis: number) => (word >> (axis * 8)) & 255;
  return Array.from({ length: vertices.length / 2 }, (_, n) =>
    [0, 1, 2].map((axis) => byte(vertices[n * 2], axis) + byte(fractions?.[n] ?? 0, axis) / STEPS_PER_CELL),
  );
}

describe("a shaped block", () => {
  test("has its corners where its boxes do", () => {
    const along = (block: number, axis: number) =>
      new Set(cornersOf(meshOf(block).solid).map((at) => at[axis]));
    expect(along(SLAB, 1)).toEqual(new Set([0, 0.5]));
    expect(along(SHUT, 0)).toEqual(new Set([0.875, 1]));
    expect(meshOf(STONE).solid.fractions).toBeUndefined();
  });

  test.each([
    ["stairs have no face under their upper step", [STAIRS], 11],
    ["a cube hides a slab's side, and keeps its own", [STONE, SLAB], 11],
    ["two slabs hide each other's", [SLAB, SLAB], 10],
    ["a slab leaves the upper half of stairs bare", [STAIRS, SLAB], 15],
    ["a panel keeps the face that is away from a cube", [STONE, SHUT], 12],
    ["a cube keeps its face for whoever stands in a bush", [STONE, BUSH], 11],
  ])("hides only what it covers: %s", (_, row, quads) => {
    expect(quadCount(meshOf(...row).solid)).toBe(quads);
  });
});

test("glass is one sheet, and shows what is behind it", () => {
  const { solid, glass } = meshOf(STONE, GLASS, GLASS);
  expect([quadCount(solid), quadCount(glass)]).toEqual([6, 9]);
});

/** The light along a tunnel through stone, which starts with a lamp just short of a chunk's end. */
function lightAlong(...tunnel: number[]): number[] {
  const chunks = [0, 1].map(() => ({ blocks: new Uint16Array(32 ** 3).fill(STONE), lamps: [] as number[] }));
  const cells = [LAMP, ...tunnel].map((block, n) => ({ block, x: 30 + n }));
  for (const { block, x } of cells) chunks[x >> 5].blocks[x & 31] = block;
  chunks[0].lamps.push(30);
  const field = new LightField(LOOKS);
  field.fill(
    Array.from({ length: FIELD_CHUNKS.reduce((all, side) => all * side, 1) }, (_, n) => chunks.at(n)),
  );
  return cells.slice(1).map(({ x }) => field.levels[fieldIndex(x, 0, 0)]);
}

describe("a lamp", () => {
  test("is listed with its chunk's mesh", () => {
    expect(meshOf(STONE, LAMP).lamps).toEqual([1]);
  });

  test("lights as many cells as its light, into the next chunk", () => {
    expect(lightAlong(0, 0, 0, 0, 0)).toEqual([4, 3, 2, 1, 0]);
  });

  test("shines through glass, water and an open door, and not through stone or a shut door", () => {
    expect(lightAlong(GLASS, WATER, OPEN, 0)).toEqual([4, 3, 2, 1]);
    expect(lightAlong(0, STONE, 0)).toEqual([4, 0, 0]);
    expect(lightAlong(0, SHUT, 0)).toEqual([4, 3, 0]);
  });
});
