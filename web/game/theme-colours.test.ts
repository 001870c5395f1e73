import { expect, test } from "vitest";
import { coloursOf, contrast } from "./theme-colours.ts";

const UNSET = { accent: undefined, panel: undefined, text: undefined };
const LEVELS = Array.from({ length: 16 }, (_, n) => n * 17);
const COLOURS = LEVELS.flatMap((r) => LEVELS.flatMap((g) => LEVELS.map((b) => (r << 16) | (g << 8) | b)));

test("contrast is WCAG's", () => {
  expect(contrast(0x000000, 0xffffff)).toBeCloseTo(21);
  expect(contrast(0xffffff, 0x767676)).toBeCloseTo(4.54);
});

test.each([
  ["accent", "on-accent"],
  ["panel", "text"],
  ["text", "panel"],
] as const)("whichever %s a game sets, the %s is readable with it", (set, chosen) => {
  const ratios = COLOURS.map((colour) => contrast(colour, coloursOf({ ...UNSET, [set]: colour })[chosen]!));
  expect(Math.min(...ratios)).toBeGreaterThanOrEqual(4.5);
});

test("a game's own pair is kept, and what it leaves out is the style sheets'", () => {
  expect(coloursOf({ ...UNSET, panel: 0, text: 0x333333 })).toEqual({ panel: 0, text: 0x333333 });
});
