/**
 * The blocks and obstacles around a body, and how far they let it move. Every move is swept along one axis, and what a
 * body already overlaps does not stop it.
 */

import { UNIT } from "./fence.js";
import { type Form, type Forms, isWhole } from "./form.js";
import { type Obstacle, prismOf } from "./obstacle.js";
import { type Axis, type Contact, type Corners, type Hull, Prism } from "./prism.js";
import { divide, type Vec3 } from "./space.js";
import { cellOf, moved, STEP_MM } from "./stepping.js";

/** What a body is inside, from the least confining to the most. A shape is a block's box that is not its whole cell. */
export const INSIDE = { nothing: 0, obstacle: 1, shape: 2, cube: 3 } as const;

export interface Overlap {
  /** One of `INSIDE`. */
  inside: number;
  isClimbable: boolean;
  /** How far above the body's feet is the highest top of what it might be lifted onto, or 0. */
  depthMm: number;
}

/** What stops a level move. */
export interface Hit {
  readonly contact: Contact;
  /** The highest top of all that is in the way. */
  readonly top: number;
}

export class Surroundings {
  #obstacles: Prism[];

  constructor(
    private readonly forms: Forms,
    obstacles: readonly Obstacle[],
  ) {
    this.#obstacles = obstacles.map(prismOf);
  }

  isLiquid(point: Vec3): boolean {
    return this.forms(cellOf(point)).nature === "liquid";
  }

  overlap(hull: Hull, at: Vec3): Overlap {
    const body = hull.at(at);
    const found: Overlap = { inside: INSIDE.nothing, isClimbable: false, depthMm: 0 };
    this.#eachCell(body.corners, (cell, { nature, boxes }) => {
      found.isClimbable ||= nature === "climbable";
      if (nature !== "solid") return;
      for (const box of boxes) {
        const block = Prism.ofBlock(cell, box);
        if (!body.overlaps(block)) continue;
        found.inside = Math.max(found.inside, isWhole(box) ? INSIDE.cube : INSIDE.shape);
        found.depthMm = Math.max(found.depthMm, block.top - at.y);
      }
    });
    for (const obstacle of this.#obstacles) {
      if (!isIn(body, obstacle)) continue;
      found.inside = Math.max(found.inside, INSIDE.obstacle);
      if (!isDeepIn(body, obstacle)) found.depthMm = Math.max(found.depthMm, obstacle.top - at.y);
    }
    return found;
  }

  fits(hull: Hull, at: Vec3): boolean {
    return this.overlap(hull, at).inside === INSIDE.nothing;
  }

  /** Leaves out, from now on, the obstacles that a body is too deep in to be lifted onto. */
  ignoreEnclosing(hull: Hull, at: Vec3): void {
    const body = hull.at(at);
    this.#obstacles = this.#obstacles.filter(
      (obstacle) => !(isIn(body, obstacle) && isDeepIn(body, obstacle)),
    );
  }

  /** On top of what a body overlaps, if that is no more than a step up and it has room there. */
  lift(hull: Hull, at: Vec3, { depthMm }: Overlap): Vec3 | undefined {
    if (depthMm < 1 || depthMm > STEP_MM) return undefined;
    const lifted = moved(at, "y", depthMm);
    return this.sweepVertical(hull, at, depthMm) === depthMm && this.fits(hull, lifted) ? lifted : undefined;
  }

  /** How much of a move up or down is free. */
  sweepVertical(hull: Hull, from: Vec3, mm: number): number {
    if (mm === 0) return 0;
    const body = hull.at(from);
    const { low, high } = body.corners;
    const [lowest, highest] = mm > 0 ? [high.y + 1, high.y + mm] : [low.y + mm, low.y - 1];
    let freeMm = Math.abs(mm);
    for (const solid of this.#solids({ low: { ...low, y: lowest }, high: { ...high, y: highest } })) {
      const gap = mm > 0 ? solid.bottom - body.top : body.bottom - solid.top;
      if (gap >= 0 && gap < freeMm && body.overlapsInPlan(solid)) freeMm = gap;
    }
    return freeMm * Math.sign(mm);
  }

  sweep(hull: Hull, from: Vec3, axis: Axis, mm: number): Hit | undefined {
    if (mm === 0) return undefined;
    const body = hull.at(from);
    const { low, high } = body.corners;
    const swept = mm > 0 ? { low, high: moved(high, axis, mm) } : { low: moved(low, axis, mm), high };
    let hit: Hit | undefined;
    for (const solid of this.#solids(swept)) {
      const contact = body.sweep(solid, axis, mm);
      if (!contact) continue;
      hit = hit
        ? { contact: earlier(contact, hit.contact), top: Math.max(solid.top, hit.top) }
        : { contact, top: solid.top };
    }
    return hit;
  }

  /** As far as a level move is free. */
  advance(hull: Hull, from: Vec3, axis: Axis, mm: number): Vec3 {
    const freeMm = this.sweep(hull, from, axis, mm)?.contact.freeMm ?? Math.abs(mm);
    return moved(from, axis, freeMm * Math.sign(mm));
  }

  /** The least rise, up to `mostMm`, that a body has room for and after which the move that gave `hit` is free. */
  ledge(hull: Hull, from: Vec3, axis: Axis, mm: number, hit: Hit, mostMm: number): number | undefined {
    let rise = hit.top - from.y;
    while (rise <= mostMm) {
      const higher = this.sweep(hull, moved(from, "y", rise), axis, mm);
      if (!higher) return this.sweepVertical(hull, from, rise) === rise ? rise : undefined;
      rise = higher.top - from.y;
    }
    return undefined;
  }

  /** Ends the move that gave `hit`: up to the face, and along it if it is slanted and `allows` the place. */
  slide(hull: Hull, from: Vec3, axis: Axis, mm: number, hit: Hit, allows: (at: Vec3) => boolean): Vec3 {
    const { freeMm, normal } = hit.contact;
    const other = axis === "x" ? "z" : "x";
    const touching = moved(from, axis, freeMm * Math.sign(mm));
    const left = mm - freeMm * Math.sign(mm);
    // One more millimetre outweighs the rounding, which would otherwise hold a body at a grazing angle.
    const sideways = -left * normal[axis] * normal[other];
    const aside = this.advance(hull, touching, other, divide(sideways, UNIT * UNIT) + Math.sign(sideways));
    const slid = this.advance(hull, aside, axis, divide(left * normal[other] * normal[other], UNIT * UNIT));
    return allows(slid) ? slid : touching;
  }

  #eachCell(corners: Corners, visit: (cell: Vec3, form: Form) => void): void {
    const [low, high] = [cellOf(corners.low), cellOf(corners.high)];
    for (let y = low.y; y <= high.y; y++) {
      for (let z = low.z; z <= high.z; z++) {
        for (let x = low.x; x <= high.x; x++) {
          const cell = { x, y, z };
          visit(cell, this.forms(cell));
        }
      }
    }
  }

  /** At least all that is solid between two corners. */
  #solids(corners: Corners): Prism[] {
    const solids = this.#obstacles.filter((obstacle) => isBetween(obstacle, corners));
    this.#eachCell(corners, (cell, { nature, boxes }) => {
      if (nature === "solid") solids.push(...boxes.map((box) => Prism.ofBlock(cell, box)));
    });
    return solids;
  }
}

/** A tie goes by the normals, so that the order of obstacles never matters. */
function earlier(a: Contact, b: Contact): Contact {
  return (a.freeMm - b.freeMm || a.normal.x - b.normal.x || a.normal.z - b.normal.z) < 0 ? a : b;
}

function isBetween(obstacle: Prism, { low, high }: Corners): boolean {
  const isOrdered = (a: Vec3, b: Vec3) => a.x <= b.x && a.y <= b.y && a.z <= b.z;
  const own = obstacle.corners;
  return isOrdered(own.low, high) && isOrdered(low, own.high);
}

function isIn(body: Prism, obstacle: Prism): boolean {
  return isBetween(obstacle, body.corners) && body.overlaps(obstacle);
}

/** Only a body whose feet are in an obstacle's upper half is lifted onto it. */
function isDeepIn(body: Prism, obstacle: Prism): boolean {
  return 2 * body.bottom < obstacle.bottom + obstacle.top;
}
