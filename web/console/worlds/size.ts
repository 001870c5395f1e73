/** How large a world is. */

import { HexGrid } from "@hexshard/sdk";
import type { World } from "../data/types.ts";
import { counted, distance } from "../ui/format.ts";

type Shape = Pick<World, "rings" | "hex_radius">;

export function hexCount({ rings }: Shape): number {
  return 3 * rings * (rings + 1) + 1;
}

export function describeSize(world: Shape): string {
  const across = (2 * world.rings + 1) * 2 * new HexGrid(world.hex_radius).inradius;
  return `${counted(hexCount(world), "hex", "hexes")}, ${distance(across)} across`;
}
