/** The limits and the arithmetic that the steps of walkers and of vehicles share. */

import { UNIT } from "./fence.js";
import type { Body, Movement } from "./body.js";
import { clamp, type Vec3 } from "./space.js";

/** Along each axis, of any body but a vehicle. */
export const MAX_SPEED = 900;
/** A longer side of a moving body counts as this, which bounds the cells that a step reads. */
export const MAX_SIDE_MM = 32_000;
/** The highest ledge that a body walks or drives up. */
export const STEP_MM = 1000;
export const PLAYER_SIZE_MM: Vec3 = { x: 600, y: 1800, z: 600 };

/** A level direction, scaled by `UNIT`. */
export interface Heading {
  readonly x: number;
  readonly z: number;
}

/** No entry is near enough to a half for engines' differing sines to round it differently. */
const SINE = Int16Array.from({ length: 1024 }, (_, step) =>
  Math.round(Math.sin((step * Math.PI) / 512) * UNIT),
);

export function headingOf(yaw: number): Heading {
  return { x: SINE[((yaw >> 6) + 256) & 1023], z: SINE[(yaw >> 6) & 1023] };
}

/** Rounded down. `Math.hypot` would not do: it is not exact for perfect squares. */
export function length(a: number, b: number): number {
  return Math.floor(Math.sqrt(a * a + b * b));
}

export function approach(value: number, target: number, most: number): number {
  return value + clamp(target - value, -most, most);
}

export function limited(speed: number): number {
  return clamp(speed, -MAX_SPEED, MAX_SPEED);
}

export function cellOf({ x, y, z }: Vec3): Vec3 {
  return { x: Math.floor(x / 1000), y: Math.floor(y / 1000), z: Math.floor(z / 1000) };
}

export function nextLevel(mm: number): number {
  return Math.floor(mm / 1000) * 1000 + 1000;
}

export function moved(at: Vec3, axis: keyof Vec3, mm: number): Vec3 {
  return { ...at, [axis]: at[axis] + mm };
}

export function isSame(a: Vec3, b: Vec3): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z;
}

/** Shortens a rise that would pass the top of the bounds. */
export function belowTop({ bounds }: Movement, from: Vec3, dy: number): number {
  return bounds ? Math.min(dy, Math.max(bounds.y * 1000 - from.y, 0)) : dy;
}

/** A block appeared around the body: it rises a level each step until it is free. */
export function risen(from: Vec3, yaw: number): Body {
  return {
    position: { ...from, y: nextLevel(from.y) },
    velocity: { x: 0, y: 0, z: 0 },
    yaw,
    grounded: false,
  };
}

/** After a step that went level from `from` to `walked`, and then `fallen` of the `dy` that it wanted. */
export function stepped(from: Vec3, walked: Vec3, dy: number, fallen: number, yaw: number): Body {
  const wasStopped = fallen !== dy;
  const speed = (axis: "x" | "z") => clamp(walked[axis] - from[axis], -32_768, 32_767);
  return {
    position: moved(walked, "y", fallen),
    velocity: { x: speed("x"), y: wasStopped ? 0 : dy, z: speed("z") },
    yaw,
    grounded: wasStopped && dy < 0,
  };
}
