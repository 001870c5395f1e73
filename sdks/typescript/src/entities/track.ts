/** One entity's recent poses, and where they put it at a time between them. */

import type { Placement } from "../world/easing.js";
import { turnBetween } from "../world/rotation.js";
import { clamp, distance, mix, type Vec3 } from "../world/space.js";

export interface Sample {
  /** Local time. */
  readonly at: number;
  readonly position: Vec3;
  readonly yaw: number;
}

const MAX_SAMPLES = 32;
/** The delay changes by at most this share of the time that passes, so that nobody is seen to skip. */
const DELAY_SLEW = 0.25;
/** No body goes faster, in metres a millisecond. Anything that seems to has been teleported. */
const TOP_SPEED = 0.03;
const TELEPORT_M = 3;

export class Track {
  readonly #samples: Sample[];
  #delay: { from: number; to: number; since: number };

  constructor(first: Sample, delayMs: number) {
    this.#samples = [first];
    this.#delay = { from: delayMs, to: delayMs, since: first.at };
  }

  get latest(): Sample {
    return this.#samples[this.#samples.length - 1];
  }

  /** Whether it moved between its last two samples. */
  get isMoving(): boolean {
    return distance((this.#samples.at(-2) ?? this.latest).position, this.latest.position) > 0;
  }

  /** Replaces any samples that are dated as late: the estimate of the clock has moved back since them. */
  add(sample: Sample): void {
    while (this.#samples.length > 0 && this.latest.at >= sample.at) this.#samples.pop();
    if (this.#samples.push(sample) > MAX_SAMPLES) this.#samples.shift();
  }

  /** Starts easing towards drawing the entity this far in the past. */
  aimDelay(delayMs: number, now: number): void {
    if (delayMs !== this.#delay.to) this.#delay = { from: this.#delayAt(now), to: delayMs, since: now };
  }

  /** The time in the past at which it is drawn. */
  timeDrawn(now: number): number {
    return now - this.#delayAt(now);
  }

  /** It stops at the latest sample rather than guess beyond it. */
  pose(now: number): Placement {
    const time = this.timeDrawn(now);
    const index = this.#samples.findLastIndex((sample) => sample.at <= time);
    const from = this.#samples[Math.max(index, 0)];
    const to = this.#samples.at(index + 1) ?? from;
    const span = to.at - from.at;
    if (to === from || distance(from.position, to.position) > TELEPORT_M + span * TOP_SPEED) {
      return { position: from.position, yaw: from.yaw };
    }
    const share = (time - from.at) / span;
    const turn = turnBetween(from.yaw, to.yaw);
    return { position: mix(from.position, to.position, share), yaw: from.yaw + turn * share };
  }

  #delayAt(now: number): number {
    const { from, to, since } = this.#delay;
    const most = Math.max(now - since, 0) * DELAY_SLEW;
    return from + clamp(to - from, -most, most);
  }
}
