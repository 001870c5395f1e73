/** Upright boxes of any yaw, and exact tests between two of them by separating axes. */

import { UNIT } from "./fence.js";
import type { CellBox } from "./form.js";
import { subtract, type Vec3 } from "./space.js";
import type { Heading } from "./stepping.js";

export type Axis = "x" | "z";

const EAST: Heading = { x: UNIT, z: 0 };
const SOUTH: Heading = { x: 0, z: UNIT };

/** The size and facing of an upright box. */
export class Hull {
  /** How far it extends from its middle, rounded up. */
  readonly reach: Readonly<Record<Axis, number>>;

  /** `size` has its length as x, its height as y and its width as z. */
  constructor(
    readonly size: Vec3,
    readonly ahead: Heading = EAST,
  ) {
    const reach = (along: Heading) => Math.ceil(this.span(along) / (2 * UNIT * UNIT));
    this.reach = { x: reach(EAST), z: reach(SOUTH) };
  }

  get faceNormals(): Heading[] {
    return [this.ahead, { x: -this.ahead.z, z: this.ahead.x }];
  }

  /** Standing with the middle of its base on a position. */
  at(position: Vec3): Prism {
    return new Prism(this, position);
  }

  /** Its whole extent along a heading, scaled by `UNIT` twice. */
  span({ x, z }: Heading): number {
    const { x: cos, z: sin } = this.ahead;
    return this.size.x * Math.abs(cos * x + sin * z) + this.size.z * Math.abs(cos * z - sin * x);
  }
}

/** Where a level move first meets something. */
export interface Contact {
  /** How much of the move is free, without its sign. */
  readonly freeMm: number;
  /** Of the face that stops it, in either sense. */
  readonly normal: Heading;
}

/** The lowest and the highest millimetre of a space. */
export interface Corners {
  readonly low: Vec3;
  readonly high: Vec3;
}

/**
 * A hull in a place. Two that only touch do not overlap. The tests between two need them to be within a kilometre
 * of each other.
 */
export class Prism {
  /** `base` is the middle of its base, which for a block's box may be at half a millimetre. */
  constructor(
    private readonly hull: Hull,
    private readonly base: Vec3,
  ) {}

  static ofBlock(cell: Vec3, { min, max }: CellBox): Prism {
    const middle = (axis: Axis) => cell[axis] * 1000 + (min[axis] + max[axis]) / 2;
    return new Hull(subtract(max, min)).at({ x: middle("x"), y: cell.y * 1000 + min.y, z: middle("z") });
  }

  get bottom(): number {
    return this.base.y;
  }

  get top(): number {
    return this.base.y + this.hull.size.y;
  }

  get corners(): Corners {
    const { x, y, z } = this.base;
    const { reach } = this.hull;
    return {
      low: { x: x - reach.x, y, z: z - reach.z },
      high: { x: x + reach.x - 1, y: this.top - 1, z: z + reach.z - 1 },
    };
  }

  overlaps(other: Prism): boolean {
    return this.#isLevelWith(other) && this.overlapsInPlan(other);
  }

  /** As seen from above. */
  overlapsInPlan(other: Prism): boolean {
    return this.#separations(other).every(({ apart, touching }) => Math.abs(apart) < touching);
  }

  /** Where a move of `mm` along an axis first overlaps the other. Undefined too if the two overlap at its start. */
  sweep(other: Prism, axis: Axis, mm: number): Contact | undefined {
    if (!this.#isLevelWith(other)) return undefined;
    // Along each separating axis, the two overlap for one range of the distance moved.
    let contact: Contact = { freeMm: -1, normal: EAST };
    let lastOverlap = Math.abs(mm);
    for (const { normal, apart, touching } of this.#separations(other)) {
      const rate = 2 * UNIT * Math.sign(mm) * normal[axis];
      if (rate === 0) {
        if (Math.abs(apart) >= touching) return undefined;
        continue;
      }
      const ahead = apart * Math.sign(rate);
      const freeMm = Math.floor((ahead - touching) / Math.abs(rate));
      if (freeMm > contact.freeMm) contact = { freeMm, normal };
      lastOverlap = Math.min(lastOverlap, Math.floor((ahead + touching - 1) / Math.abs(rate)));
    }
    return contact.freeMm >= 0 && contact.freeMm < lastOverlap ? contact : undefined;
  }

  #isLevelWith(other: Prism): boolean {
    return this.bottom < other.top && other.bottom < this.top;
  }

  /**
   * Along each face's normal: how far the other's middle is from this one's, and how far it is when they touch. Both
   * are doubled, and scaled by `UNIT` twice.
   */
  #separations(other: Prism): { normal: Heading; apart: number; touching: number }[] {
    const { x, z } = subtract(other.base, this.base);
    return [...this.hull.faceNormals, ...other.hull.faceNormals].map((normal) => ({
      normal,
      apart: (2 * x * normal.x + 2 * z * normal.z) * UNIT,
      touching: this.hull.span(normal) + other.hull.span(normal),
    }));
  }
}
