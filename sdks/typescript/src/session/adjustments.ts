/** The server's changes to this player's movement. Each holds from the next input, which names it. */

import type { Adjust } from "../wire/mechanics.js";
import type { MovementOverrides } from "../world/settings.js";
import type { Vec3 } from "../world/space.js";

/** What one input is made with, and replayed with. */
export interface Adjusted {
  readonly adjusted: number;
  readonly overrides: MovementOverrides;
  readonly impulses: readonly Vec3[];
}

export class Adjustments {
  #number = 0;
  #overrides: MovementOverrides = {};
  #impulses: Vec3[] = [];
  #hasActiveLinkAdjusted = false;

  /** A neighbour goes on from the old server's settings and number. Any other server starts afresh. */
  welcome(isOnStandby: boolean): void {
    this.#hasActiveLinkAdjusted = false;
    if (!isOnStandby) [this.#number, this.#overrides, this.#impulses] = [0, {}, []];
  }

  hear({ number, overrides, impulse }: Adjust, link: "active" | "replaced"): void {
    this.#impulses.push(impulse);
    if (link === "replaced" && this.#hasActiveLinkAdjusted) return;
    this.#hasActiveLinkAdjusted = link === "active";
    [this.#number, this.#overrides] = [number, overrides];
  }

  /** For the next input. */
  take(): Adjusted {
    return { adjusted: this.#number, overrides: this.#overrides, impulses: this.#impulses.splice(0) };
  }
}
