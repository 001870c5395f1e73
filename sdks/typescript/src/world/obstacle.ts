/** Solid things, as the movement step takes them. */

import { Hull, type Prism } from "./prism.js";
import { clamp, type Vec3 } from "./space.js";
import { headingOf } from "./stepping.js";

/** An upright box that stops bodies, and on which they can stand. In millimetres. */
export interface Obstacle {
  /** The middle of its base. */
  readonly position: Vec3;
  /** 65,536ths of a turn. */
  readonly yaw: number;
  /** Its length along its facing as x, its height as y and its width as z. Each counts from 1 mm to 256 m. */
  readonly sizeMm: Vec3;
}

/** A step is given the solid things that are within this of its body. */
export const OBSTACLE_RANGE_MM = 8000;

export function prismOf({ position, yaw, sizeMm }: Obstacle): Prism {
  const [x, y, z] = [sizeMm.x, sizeMm.y, sizeMm.z].map((mm) => clamp(mm, 1, 256_000));
  return new Hull({ x, y, z }, headingOf(yaw)).at(position);
}
