/** Boxes of cells, and how a sub-zone stands towards the player. */

import type { SubZone, Vec3 } from "@hexshard/sdk";

/** Both corners are inside. */
export interface Box {
  readonly min: Vec3;
  readonly max: Vec3;
}

export const STANDINGS = {
  yours: { colour: "#5dff8f", label: "you may build" },
  vacant: { colour: "#ffd23d", label: "for rent" },
  taken: { colour: "#ff6a5d", label: "rented" },
};

export function standingIn({ mayBuild, isLeased }: SubZone): keyof typeof STANDINGS {
  if (mayBuild) return "yours";
  return isLeased ? "taken" : "vacant";
}

/** The box between any two opposite corners. */
export function boxBetween(a: Vec3, b: Vec3): Box {
  const corner = (pick: typeof Math.min) => ({ x: pick(a.x, b.x), y: pick(a.y, b.y), z: pick(a.z, b.z) });
  return { min: corner(Math.min), max: corner(Math.max) };
}
