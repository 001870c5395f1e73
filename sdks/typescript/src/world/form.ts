/** What a block is to a body or a ray: its boxes, and whether they stop anything. */

import { AIR, WATER } from "./block.js";
import type { Vec3 } from "./space.js";

/** In the order of their numbers on the wire. */
export const NATURES = ["solid", "passable", "liquid", "climbable"] as const;

/** Only a solid block's boxes stop bodies and rays. Those of the other natures are only drawn. */
export type Nature = (typeof NATURES)[number];

/** A box within a cell, in millimetres from the cell's lowest corner. */
export interface CellBox {
  readonly min: Vec3;
  readonly max: Vec3;
}

export interface Form {
  readonly nature: Nature;
  /** One or two. */
  readonly boxes: readonly CellBox[];
}

/** Gives a cell's form. */
export type Forms = (cell: Vec3) => Form;

/**
 * A slab's variants are the lower half and the upper. Those of stairs and panels face +x, +z, -x and -z. A door has
 * those four shut, and then the same four open.
 */
export type Shape = "cube" | "slab" | "stairs" | "panel" | "door" | "post";

/** What opening a door adds to its variant. */
export const DOOR_OPEN = 4;

const VARIANTS = { cube: 1, slab: 2, stairs: 4, panel: 4, door: 8, post: 1 };
const WHOLE = boxFrom(0, 0, 0);
const LOWER: CellBox = { min: WHOLE.min, max: { x: 1000, y: 500, z: 1000 } };
const PANEL = boxFrom(875, 0, 0);
const POST: CellBox = { min: { x: 375, y: 0, z: 375 }, max: { x: 625, y: 1000, z: 625 } };

export const CUBE_FORM: Form = { nature: "solid", boxes: [WHOLE] };
export const AIR_FORM: Form = { nature: "passable", boxes: [WHOLE] };
export const WATER_FORM: Form = { nature: "liquid", boxes: [WHOLE] };

/** For a block of which the game says nothing. */
export function usualForm(block: number): Form {
  if (block === AIR) return AIR_FORM;
  return block === WATER ? WATER_FORM : CUBE_FORM;
}

/** How many ids a block of this shape takes, from its own upwards. */
export function variantsOf(shape: Shape): number {
  return VARIANTS[shape];
}

export function formOfShape(shape: Shape, variant: number, nature: Nature): Form {
  return { nature, boxes: boxesOf(shape, variant) };
}

export function isWhole({ min, max }: CellBox): boolean {
  return min.x === 0 && min.y === 0 && min.z === 0 && max.x === 1000 && max.y === 1000 && max.z === 1000;
}

function boxesOf(shape: Shape, variant: number): CellBox[] {
  switch (shape) {
    case "cube":
      return [WHOLE];
    case "slab":
      return [variant === 0 ? LOWER : boxFrom(0, 500, 0)];
    case "stairs":
      return [LOWER, turned(boxFrom(500, 500, 0), variant)];
    case "panel":
      return [turned(PANEL, variant)];
    case "door":
      return [turned(PANEL, variant >= DOOR_OPEN ? variant + 1 : variant)];
    case "post":
      return [POST];
  }
}

/** From a point to the cell's highest corner. */
function boxFrom(x: number, y: number, z: number): CellBox {
  return { min: { x, y, z }, max: { x: 1000, y: 1000, z: 1000 } };
}

/** About the cell's middle, from +x towards +z. */
function turned(box: CellBox, quarters: number): CellBox {
  if (quarters % 4 === 0) return box;
  const { min, max } = turned(box, quarters - 1);
  return { min: { x: 1000 - max.z, y: min.y, z: min.x }, max: { x: 1000 - min.z, y: max.y, z: max.x } };
}
