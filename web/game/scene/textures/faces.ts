/** Which of a block's textures each face shows, once its variant has turned it. */

import { DOOR_OPEN, type Shape } from "@hexshard/sdk";

/** The faces towards +x, +z, -x and -z: the order in which variants turn. */
const SIDES = [0, 4, 1, 5];

/** How many quarter turns a variant is from the first, from +x towards +z. */
export function quartersOf(shape: Shape, variant: number): number {
  if (shape === "door") return (variant + Number(variant >= DOOR_OPEN)) % 4;
  return shape === "stairs" || shape === "panel" ? variant : 0;
}

/** The face of the first variant that has been turned to this one. */
export function unturned(face: number, quarters: number): number {
  const side = SIDES.indexOf(face);
  return side < 0 ? face : SIDES[(side + 4 - quarters) % 4];
}
