/** Solid things, as the movement step takes them. */

import { Hull, type Prism } from "./prism.js";
import { clamp, divide, subtract, type Vec3 } from "./space.js";
import { headingOf, PLAYER_SIZE_MM } from "./stepping.js";

/** An upright box that stops bodies, and on which they can stand. In millimetres. */
export interface Obstacle {
  /** The middle of its base. */
  readonly position: Vec3;
  /** 65,536ths of a turn. */
  readonly yaw: number;
  /** Its length along its facing as x, its height as y and its width as z. Each counts from 1 mm to 256 m. */
  readonly sizeMm: Vec3;
}

/** A step needs the solid things whose boxes are within this of its body's. More change nothing. */
export const OBSTACLE_RANGE_MM = 8000;

/** Whether the step of a body of this size, or else of a player, needs the obstacle. */
export function isNear(obstacle: Obstacle, position: Vec3, sizeMm: Vec3 = PLAYER_SIZE_MM): boolean {
  const reach = ({ x, z }: Vec3) => divide(x + z, 2);
  const levelMm = OBSTACLE_RANGE_MM + reach(obstacle.sizeMm) + reach(sizeMm);
  const uprightMm = OBSTACLE_RANGE_MM + Math.max(obstacle.sizeMm.y, sizeMm.y);
  const { x, y, z } = subtract(obstacle.position, position);
  return Math.abs(x) <= levelMm && Math.abs(z) <= levelMm && Math.abs(y) <= uprightMm;
}

export function prismOf({ position, yaw, sizeMm }: Obstacle): Prism {
  const [x, y, z] = [sizeMm.x, sizeMm.y, sizeMm.z].map((mm) => clamp(mm, 1, 256_000));
  return new Hull({ x, y, z }, headingOf(yaw)).at(position);
}
