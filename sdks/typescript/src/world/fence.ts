/** The limits that a hex's edges set on the bodies that it owns, in millimetres. */

import type { Hex, HexGrid } from "./hex.js";
import { divide, type Vec3 } from "./space.js";

/** Unit vectors are scaled by this. */
export const UNIT = 1 << 14;

/** Each edge's outward normal as `[x, z]`. */
const NORMALS = [
  [16_384, 0],
  [8192, -14_189],
  [-8192, -14_189],
  [-16_384, 0],
  [-8192, 14_189],
  [8192, 14_189],
];
const OPEN_DEPTH_MM = 8000;
const SHUT_DEPTH_MM = -400;

export class Fence {
  readonly #centreX: number;
  readonly #centreZ: number;
  readonly #inradius: number;

  /** Bit `d` of `openEdges` stands for direction `d`. */
  constructor(
    grid: HexGrid,
    hex: Hex,
    private readonly openEdges: number,
  ) {
    const centre = grid.centre(hex);
    this.#centreX = Math.floor(centre.x * 1000 + 0.5);
    this.#centreZ = Math.floor(centre.z * 1000 + 0.5);
    this.#inradius = Math.floor(grid.inradius * 1000 + 0.5);
  }

  allows(from: Vec3, to: Vec3): boolean {
    return NORMALS.every((_, edge) => this.#overshoot(edge, from, to) <= 0);
  }

  /** Pushes the end of a move back inside each limit that it passes. */
  slide(from: Vec3, to: Vec3): Vec3 {
    return NORMALS.reduce((at, [x, z], edge) => {
      const overshoot = this.#overshoot(edge, from, at);
      if (overshoot <= 0) return at;
      // Three more millimetres outweigh the rounding.
      const back = overshoot + 3;
      return { x: at.x - divide(x * back, UNIT), y: at.y, z: at.z - divide(z * back, UNIT) };
    }, to);
  }

  /** How far a point lies beyond the edge's line; negative on the inside. */
  #depth(edge: number, point: Vec3): number {
    const [x, z] = NORMALS[edge];
    return (
      Math.floor(((point.x - this.#centreX) * x + (point.z - this.#centreZ) * z) / UNIT) - this.#inradius
    );
  }

  /** A body already past the limit may stay as deep as it is. */
  #overshoot(edge: number, from: Vec3, to: Vec3): number {
    const limit = (this.openEdges >> edge) & 1 ? OPEN_DEPTH_MM : SHUT_DEPTH_MM;
    return this.#depth(edge, to) - Math.max(limit, this.#depth(edge, from));
  }
}
