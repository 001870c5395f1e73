import { expect, test } from "vitest";
import { daylightAt, easeHour } from "./daylight.ts";

test("the sun rises in the east at 6 and sets in the west at 18", () => {
  expect(daylightAt(6).sunPlace.x).toBeCloseTo(1);
  expect(daylightAt(18).sunPlace.x).toBeCloseTo(-1);
  expect([12, 0].map((hour) => daylightAt(hour).darkness)).toEqual([0, 1]);
});

test("the light on a wall never jumps, not even as the moon takes over from the sun", () => {
  const onWall = (minute: number) => {
    const { ambientColour, sunColour, sunDirection } = daylightAt(minute / 60);
    return ambientColour.r + sunColour.r * Math.max(sunDirection.x, 0);
  };
  for (let minute = 0; minute < 1440; minute++) {
    expect(Math.abs(onWall(minute + 1) - onWall(minute))).toBeLessThan(0.06);
  }
});

test("the hour keeps pace across midnight, and takes up a correction gradually", () => {
  expect(easeHour(23.99, 0.01, 1200, 1)).toBeCloseTo(0.01);
  const next = easeHour(23.9, 0.1, 0, 1 / 60);
  expect(next).toBeGreaterThan(23.9);
  expect(next).toBeLessThan(23.92);
});
