/** The faces of blocks that are made of boxes. */

import { FACE_AXES, type Quad } from "./quads.ts";

/** In cells, from the cell's lowest corner, as `[x, y, z]`. */
export interface ShapeBox {
  min: readonly number[];
  max: readonly number[];
}

export const WHOLE: ShapeBox = { min: [0, 0, 0], max: [1, 1, 1] };

/** Where a face of the box lies along its own axis. */
const planeOf = ({ min, max }: ShapeBox, face: number) => (face & 1 ? min : max)[face >> 1];

/** Whether the box's face lies on the side of its cell. */
export const isAtSide = (box: ShapeBox, face: number) => planeOf(box, face) === planeOf(WHOLE, face);

/** Whether `other` lies against all of the box's face. It is in the same cell, or with `isBeyond` in the next. */
export function isCoveredBy(box: ShapeBox, face: number, other: ShapeBox, isBeyond: boolean): boolean {
  const isTouching = isBeyond ? isAtSide(other, face ^ 1) : planeOf(other, face ^ 1) === planeOf(box, face);
  const isSpanned = (axis: number) => other.min[axis] <= box.min[axis] && other.max[axis] >= box.max[axis];
  return isTouching && FACE_AXES[face >> 1].every(isSpanned);
}

/** A bit for each face of the cell that the boxes fill. They must not overlap. */
export function filledSides(boxes: readonly ShapeBox[]): number {
  let sides = 0;
  for (let face = 0; face < 6; face++) {
    const [across, up] = FACE_AXES[face >> 1];
    const area = boxes
      .filter((box) => isAtSide(box, face))
      .reduce((sum, { min, max }) => sum + (max[across] - min[across]) * (max[up] - min[up]), 0);
    if (area >= 1) sides |= 1 << face;
  }
  return sides;
}

/** One face of a box in a cell. `light` is that of a whole face there. */
export function quadOf(
  cell: readonly number[],
  box: ShapeBox,
  face: number,
  light: number,
  look: number,
): Quad {
  const [across, up] = FACE_AXES[face >> 1];
  const { min, max } = box;
  const along = (low: number, share: number) =>
    ((light >> (low * 2)) & 3) * (1 - share) + ((light >> (low * 2 + 2)) & 3) * share;
  let own = 0;
  for (let corner = 0; corner < 4; corner++) {
    const [u, v] = [(corner & 1 ? max : min)[across], (corner & 2 ? max : min)[up]];
    own |= Math.round(along(0, u) * (1 - v) + along(2, u) * v) << (corner * 2);
  }
  return {
    face,
    plane: cell[face >> 1] + planeOf(box, face),
    u: cell[across] + min[across],
    v: cell[up] + min[up],
    width: max[across] - min[across],
    height: max[up] - min[up],
    light: own,
    look,
  };
}
