import { expect, test } from "vitest";
import { Quality } from "./quality.ts";

function run(quality: Quality, frames: number, frameMs: (viewDistance: number) => number): number[] {
  const seen = Array.from({ length: frames }, () => {
    quality.countFrame(frameMs(quality.level.viewDistance));
    return quality.level.viewDistance;
  });
  return seen.filter((distance, n) => distance !== seen[n - 1]);
}

test("a slow GPU steps down to what it can draw, and stays there", () => {
  const quality = new Quality("hardware", { graphics: "auto" });
  expect(run(quality, 2000, (distance) => (distance > 64 ? 60 : 16))).toEqual([112, 88, 64]);
});

test("a fast GPU steps up, and a hidden tab does not count against it", () => {
  const quality = new Quality("hardware", { graphics: "auto" });
  quality.countFrame(60_000);
  expect(run(quality, 500, () => 16)).toEqual([112, 144]);
});

test("the player's own choice is kept however slow it is", () => {
  expect(run(new Quality("software", { graphics: "high" }), 100, () => 500)).toEqual([144]);
});
