import { expect, test } from "vitest";
import { quartersOf, unturned } from "./faces.ts";

const [EAST, WEST, TOP, SOUTH, NORTH] = [0, 1, 2, 4, 5];

test("the east face of the first variant goes round with the others", () => {
  const showing = (quarters: number) => [0, 1, 2, 3, 4, 5].find((face) => unturned(face, quarters) === EAST);
  expect([0, 1, 2, 3].map(showing)).toEqual([EAST, SOUTH, WEST, NORTH]);
  expect(unturned(TOP, 3)).toBe(TOP);
});

test("an open door is a quarter turn on, and an upper slab is not turned", () => {
  expect([0, 3, 4, 7].map((variant) => quartersOf("door", variant))).toEqual([0, 3, 1, 0]);
  expect(quartersOf("slab", 1)).toBe(0);
});
