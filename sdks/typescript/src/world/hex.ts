/** Pointy-top hexes in axial coordinates, and where they lie on the ground. */

import { LIMIT_M, type Vec3 } from "./space.js";

export interface Hex {
  readonly q: number;
  readonly r: number;
}

const SQRT_3 = Math.sqrt(3);
const STEPS = [
  [1, 0],
  [1, -1],
  [0, -1],
  [-1, 0],
  [-1, 1],
  [0, 1],
];

/** The hex behind an edge. Direction 0 is along +x, and the next ones turn towards -z. */
export function neighbour(hex: Hex, direction: number): Hex {
  const [dq, dr] = STEPS[direction];
  return { q: hex.q + dq, r: hex.r + dr };
}

/** Steps from the origin. */
export function ringOf({ q, r }: Hex): number {
  return Math.max(Math.abs(q), Math.abs(r), Math.abs(q + r));
}

export function isSameHex(a: Hex, b: Hex): boolean {
  return a.q === b.q && a.r === b.r;
}

/** The size of a world's hexes, which fixes where each one lies. Lengths are in metres. */
export class HexGrid {
  /** `radius` runs from centre to corner. */
  constructor(readonly radius: number) {}

  /** From the centre to the middle of an edge. */
  get inradius(): number {
    return (this.radius * SQRT_3) / 2;
  }

  /** How far players see each other. */
  get sight(): number {
    return Math.min(Math.floor(this.radius / 2), 128);
  }

  /** At height 0. */
  centre({ q, r }: Hex): Vec3 {
    return { x: this.radius * SQRT_3 * (q + r / 2), y: 0, z: this.radius * 1.5 * r };
  }

  /** At height 0. The edge in direction `d` runs from corner `d` to corner `(d + 1) % 6`. */
  corners(hex: Hex): Vec3[] {
    const { x, z } = this.centre(hex);
    return STEPS.map((_, corner) => {
      const angle = ((1 - 2 * corner) * Math.PI) / 6;
      return { x: x + this.radius * Math.cos(angle), y: 0, z: z + this.radius * Math.sin(angle) };
    });
  }

  /** The hex at a point. Throws a `RangeError` for a coordinate that is not finite or is beyond space. */
  locate(x: number, z: number): Hex {
    for (const metres of [x, z]) {
      if (!(Math.abs(metres) <= LIMIT_M)) {
        throw new RangeError(
          `${metres} is not a coordinate: give a finite number of metres within ±${LIMIT_M}`,
        );
      }
    }
    const qf = ((SQRT_3 / 3) * x - z / 3) / this.radius;
    const rf = ((2 / 3) * z) / this.radius;
    const yf = -qf - rf;
    // Languages disagree on how `round` treats halves, and agree on this.
    const [q, r, y] = [qf, rf, yf].map((value) => Math.floor(value + 0.5));
    const [qError, rError, yError] = [Math.abs(q - qf), Math.abs(r - rf), Math.abs(y - yf)];
    // Subtracting from 0 never gives -0, as negating would.
    if (qError > rError && qError > yError) return { q: 0 - y - r, r };
    return yError > rError ? { q, r } : { q, r: 0 - q - y };
  }

  /** A block belongs to the hex that holds its centre. */
  ownerOf(cell: Vec3): Hex {
    return this.locate(cell.x + 0.5, cell.z + 0.5);
  }
}
