/** Hides a jump in where something is drawn. */

import { turnBetween } from "./rotation.js";
import { add, scale, subtract, type Vec3 } from "./space.js";

/** Metres and radians. */
export interface Placement {
  readonly position: Vec3;
  readonly yaw: number;
}

/** An offset that fades away. */
export class Easing {
  #offset: (Placement & { at: number }) | undefined;

  /** The offset falls to about a third in `fadeMs`. */
  constructor(private readonly fadeMs: number) {}

  /** What was drawn at `drawn` belongs at `actual` from now on. */
  start(drawn: Placement, actual: Placement, now: number): void {
    const position = subtract(drawn.position, actual.position);
    this.#offset = { position, yaw: turnBetween(actual.yaw, drawn.yaw), at: now };
  }

  stop(): void {
    this.#offset = undefined;
  }

  drawn(actual: Placement, now: number): Placement {
    if (!this.#offset) return actual;
    const { position, yaw, at } = this.#offset;
    const share = Math.exp(-Math.max(now - at, 0) / this.fadeMs);
    return { position: add(actual.position, scale(position, share)), yaw: actual.yaw + yaw * share };
  }
}
