/** Makes the place that a game sees from what a server has said, and judges the right to build in it. */

import type { Terms, Welcome } from "../wire/server.js";
import { HexGrid } from "../world/hex.js";
import { isWithin, type Vec3 } from "../world/space.js";
import type { Place } from "./types.js";

const EVERYWHERE: Vec3 = { x: Infinity, y: Infinity, z: Infinity };

/** A hex's id is its world's, then its coordinates. An owned zone lies in no world. */
export function worldOf(zoneId: string): string | undefined {
  return /^([^_]+)_/.exec(zoneId)?.[1];
}

/** `terms` are the latest since the Welcome, in an owned zone. */
export function placeOf(welcome: Welcome, terms?: Terms): Place {
  const { serverId, zoneId, node, place, maxHealth } = welcome;
  const { isOwner, canBuild, canModerate, movement } = terms ?? welcome;
  const rules = { isOwner, canBuild, canModerate, canFly: movement.flight, pvp: terms?.pvp ?? true };
  const common = { serverId, zoneId, node, maxHealth, buildReach: welcome.buildReachMm / 1000, ...rules };
  if (!place) {
    return { ...common, kind: "owned", size: movement.bounds ?? EVERYWHERE, subZones: terms?.subZones ?? [] };
  }
  const { hex, radiusM, rings } = place;
  return { ...common, kind: "hex", worldId: worldOf(zoneId) ?? "", hex, grid: new HexGrid(radiusM), rings };
}

/** The same for all zones that share coordinates, chunks and entities. */
export function spaceOf(zoneId: string): string {
  return worldOf(zoneId) ?? zoneId;
}

/** Whether the player has the right to change a cell. The server has the last word. */
export function mayBuildAt(place: Place, cell: Vec3): boolean {
  if (place.kind === "hex") return place.canBuild;
  const last = { x: place.size.x - 1, y: place.size.y - 1, z: place.size.z - 1 };
  if (!isWithin(cell, { x: 0, y: 0, z: 0 }, last)) return false;
  return place.subZones.find(({ min, max }) => isWithin(cell, min, max))?.mayBuild ?? place.canBuild;
}
