/** Finds the first block whose boxes a ray meets. */

import { isSolid } from "../world/block.js";
import type { CellBox, Form } from "../world/form.js";
import { add, scale, type Vec3 } from "../world/space.js";
import type { RayHit, RayOptions } from "./types.js";

const AXES = ["x", "y", "z"] as const;
const NO_FACE: Vec3 = { x: 0, y: 0, z: 0 };

export interface RayWorld {
  /** Undefined if the cell's chunk is not loaded. */
  get(cell: Vec3): number | undefined;
  formOf(block: number): Form;
}

interface Ray {
  readonly origin: Vec3;
  /** Of unit length. */
  readonly way: Vec3;
}

export function raycast(
  world: RayWorld,
  origin: Vec3,
  direction: Vec3,
  reach: number,
  options: RayOptions,
): RayHit | undefined {
  const length = Math.hypot(direction.x, direction.y, direction.z);
  if (!(length > 0 && Number.isFinite(length + origin.x + origin.y + origin.z))) return undefined;
  const way = { x: direction.x / length, y: direction.y / length, z: direction.z / length };
  const cell = { x: Math.floor(origin.x), y: Math.floor(origin.y), z: Math.floor(origin.z) };
  /** How far along the ray it leaves the cell, going by one axis. */
  const exit = (axis: keyof Vec3) =>
    way[axis] === 0 ? Infinity : (cell[axis] + +(way[axis] > 0) - origin[axis]) / way[axis];
  for (let entered = { distance: 0, normal: NO_FACE }; entered.distance <= reach;) {
    const block = world.get(cell);
    if (block === undefined) return undefined;
    const axis = AXES.reduce((first, next) => (exit(next) < exit(first) ? next : first));
    const { nature, boxes } = world.formOf(block);
    if (nature === "solid" || (options.passable && nature !== "liquid" && isSolid(block))) {
      const meetings = boxes.flatMap((box) => meet({ origin, way }, cell, box, entered, exit(axis)) ?? []);
      const first = meetings.sort((a, b) => a.distance - b.distance).at(0);
      if (first && first.distance <= reach && (nature === "solid" || first.normal !== NO_FACE)) {
        const position = add(origin, scale(way, first.distance));
        return { cell, block, normal: { ...first.normal }, position, distance: first.distance };
      }
    }
    entered = { distance: Math.abs(exit(axis)), normal: faceAgainst(way, axis) };
    cell[axis] += Math.sign(way[axis]);
  }
  return undefined;
}

type Meeting = Pick<RayHit, "distance" | "normal">;

/** Where a ray first lies in a box, between entering the box's cell and leaving it. */
function meet(
  { origin, way }: Ray,
  cell: Vec3,
  box: CellBox,
  entered: Meeting,
  leftAt: number,
): Meeting | undefined {
  let [meeting, end] = [entered, leftAt];
  for (const axis of AXES) {
    const [low, high] = [box.min, box.max].map((corner) => cell[axis] + corner[axis] / 1000 - origin[axis]);
    if (way[axis] === 0) {
      if (low > 0 || high <= 0) return undefined;
      continue;
    }
    const [near, far] = (way[axis] > 0 ? [low, high] : [high, low]).map((gap) => gap / way[axis]);
    if (near > meeting.distance) meeting = { distance: near, normal: faceAgainst(way, axis) };
    end = Math.min(end, far);
  }
  return meeting.distance <= end ? meeting : undefined;
}

function faceAgainst(way: Vec3, axis: keyof Vec3): Vec3 {
  return { ...NO_FACE, [axis]: -Math.sign(way[axis]) };
}
