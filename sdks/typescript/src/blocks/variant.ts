/** Chooses which variant of a shaped block a player means to place. */

import { checkFinite } from "../checks.js";
import type { BlockType } from "../game/content.js";
import type { RayHit } from "./types.js";

/**
 * The id to place against the face that was hit, by a player who faces along `yaw`. A slab takes the half that was
 * aimed at, and a panel lies flat on a wall. Stairs rise away from the player, and a door stands shut across their way.
 */
export function variantFor(type: BlockType, yaw: number, hit: Pick<RayHit, "normal" | "position">): number {
  checkFinite("yaw", yaw);
  const { normal, position } = hit;
  const isWall = normal.x !== 0 || normal.z !== 0;
  switch (type.shape) {
    case "slab": {
      const isUpper = isWall ? position.y - Math.floor(position.y) > 0.5 : normal.y < 0;
      return type.id + Number(isUpper);
    }
    case "panel":
      return type.id + quarterOf(isWall ? Math.atan2(-normal.z, -normal.x) : yaw);
    case "stairs":
    case "door":
      return type.id + quarterOf(yaw);
    default:
      return type.id;
  }
}

/** From 0 to 3, for +x, +z, -x and -z. */
function quarterOf(yaw: number): number {
  return Math.round(yaw / (Math.PI / 2)) & 3;
}
