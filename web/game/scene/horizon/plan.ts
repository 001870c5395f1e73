/** Chooses the tiles of distant land: fine ones near the camera, and ever coarser rings around them. */

import { type HexPlace, HORIZON_SAMPLES, neighbour, ringOf } from "@hexshard/sdk";

const FINEST_LEVEL = 2;
const COARSEST_LEVEL = 8;
/** How many cells along each side of a tile are tried, to see whether any lies in the world. */
const PROBES = 9;

export type WorldShape = Pick<HexPlace, "grid" | "rings">;

export interface TileAddress {
  readonly level: number;
  readonly x: number;
  readonly z: number;
}

export interface HorizonDetail {
  /** A tile is split in four while the camera is within this many of its sides. */
  readonly split: number;
  /** At 2 only every second sample is drawn, for a quarter of the triangles. */
  readonly stride: 1 | 2;
  /** In metres. */
  readonly reach: number;
}

export interface Plan {
  /** Loaded tiles, none of which overlap. Some stand in for tiles that are missing. */
  shown: TileAddress[];
  /** Nearest first. */
  missing: TileAddress[];
  /** How far from the camera the shown tiles leave no hole. */
  reach: number;
}

export const tileKey = ({ level, x, z }: TileAddress) => `${level}/${x}/${z}`;
export const sideOf = (level: number) => (HORIZON_SAMPLES - 1) * 2 ** level;

/** From a point to the world's rim, if it is in the outermost ring. It is 0 outside, and infinite further in. */
export function gapToRim({ grid, rings }: WorldShape, x: number, z: number): number {
  const hex = grid.locate(x, z);
  if (ringOf(hex) !== rings) return ringOf(hex) > rings ? 0 : Infinity;
  const gaps = [0, 1, 2, 3, 4, 5]
    .map((direction) => neighbour(hex, direction))
    .filter((beyond) => ringOf(beyond) > rings)
    .map((beyond) => {
      const [from, to] = [grid.centre(hex), grid.centre(beyond)];
      const along = (x - from.x) * (to.x - from.x) + (z - from.z) * (to.z - from.z);
      return grid.inradius - along / (2 * grid.inradius);
    });
  return Math.min(...gaps);
}

/** It may miss a sliver, but never names a tile that the server would refuse. */
function isInWorld({ grid, rings }: WorldShape, tile: TileAddress): boolean {
  const side = sideOf(tile.level);
  const probe = (index: number, n: number) => index * side + Math.round((n * (side - 1)) / (PROBES - 1));
  for (let n = 0; n < PROBES * PROBES; n++) {
    const cell = { x: probe(tile.x, n % PROBES), y: 0, z: probe(tile.z, Math.floor(n / PROBES)) };
    if (ringOf(grid.ownerOf(cell)) <= rings) return true;
  }
  return false;
}

function quartersOf({ level, x, z }: TileAddress): TileAddress[] {
  return [0, 1, 2, 3].map((n) => ({ level: level - 1, x: 2 * x + (n & 1), z: 2 * z + (n >> 1) }));
}

export function planTiles(
  world: WorldShape,
  camera: { x: number; z: number },
  detail: HorizonDetail,
  isLoaded: (tile: TileAddress) => boolean,
): Plan {
  const gapTo = ({ level, x, z }: TileAddress) => {
    const side = sideOf(level);
    const along = (at: number, index: number) => Math.max(index * side - at, at - (index + 1) * side, 0);
    return Math.hypot(along(camera.x, x), along(camera.z, z));
  };
  const isNeeded = (tile: TileAddress) => gapTo(tile) < detail.reach && isInWorld(world, tile);
  const missing: TileAddress[] = [];

  /** The tiles that cover this one's ground. Any that is not loaded is a hole. */
  function cover(tile: TileAddress): TileAddress[] {
    const quarters = () => quartersOf(tile).filter(isNeeded);
    if (tile.level > FINEST_LEVEL && gapTo(tile) < sideOf(tile.level) * detail.split) {
      const finer = quarters().flatMap(cover);
      return isLoaded(tile) && !finer.every(isLoaded) ? [tile] : finer;
    }
    if (isLoaded(tile)) return [tile];
    missing.push(tile);
    const finer = quarters();
    return finer.length > 0 && finer.every(isLoaded) ? finer : [tile];
  }

  const around = (at: number) => [-1, 0, 1].map((step) => Math.floor(at / sideOf(COARSEST_LEVEL)) + step);
  const tiles = around(camera.x)
    .flatMap((x) => around(camera.z).map((z) => ({ level: COARSEST_LEVEL, x, z })))
    .filter(isNeeded)
    .flatMap(cover);
  return {
    shown: tiles.filter(isLoaded),
    missing: missing.sort((a, b) => gapTo(a) - gapTo(b)),
    reach: Math.min(detail.reach, ...tiles.filter((tile) => !isLoaded(tile)).map(gapTo)),
  };
}
