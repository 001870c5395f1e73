/** Where to draw a predicted body: between its last two steps, with corrections eased in. */

import { Easing, type Placement } from "../world/easing.js";
import type { Body } from "../world/movement.js";
import { turnBetween, UNITS_PER_RADIAN } from "../world/rotation.js";
import { add, mix, subtract, toMetres } from "../world/space.js";

const FADE_MS = 100;

export class Smoother {
  #previous: Placement;
  #latest: Placement;
  readonly #easing = new Easing(FADE_MS);

  constructor(body: Body) {
    this.#previous = this.#latest = placementOf(body);
  }

  step(body: Body): void {
    [this.#previous, this.#latest] = [this.#latest, placementOf(body)];
  }

  /** The latest step has turned out to end here. */
  correct(body: Body, now: number): void {
    const [was, is] = [this.#latest, placementOf(body)];
    this.#easing.start(this.#easing.drawn(was, now), is, now);
    const position = add(this.#previous.position, subtract(is.position, was.position));
    [this.#previous, this.#latest] = [{ position, yaw: this.#previous.yaw + is.yaw - was.yaw }, is];
  }

  snap(body: Body): void {
    this.#previous = this.#latest = placementOf(body);
    this.#easing.stop();
  }

  /** `progress` runs from 0 at the latest step to 1 at the next. */
  drawnAt(progress: number, now: number): Placement {
    const [from, to] = [this.#previous, this.#latest];
    const yaw = from.yaw + turnBetween(from.yaw, to.yaw) * progress;
    return this.#easing.drawn({ position: mix(from.position, to.position, progress), yaw }, now);
  }
}

function placementOf({ position, yaw }: Body): Placement {
  return { position: toMetres(position), yaw: yaw / UNITS_PER_RADIAN };
}
