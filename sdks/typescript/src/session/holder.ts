/** The server that holds the player: its Welcome, and what it has said since that replaces a part of that. */

import { DEFAULT_MECHANICS, type Mechanics } from "../wire/mechanics.js";
import type { Terms, Welcome } from "../wire/server.js";
import type { Movement } from "../world/movement.js";
import { placeOf } from "./place.js";
import type { Rules } from "./stepper.js";
import type { Place } from "./types.js";

export class Holder implements Rules {
  /** Another object after each change. */
  place: Place;
  #welcome: Welcome;
  #terms: Terms | undefined;
  #mechanics = DEFAULT_MECHANICS;

  constructor(welcome: Welcome) {
    this.#welcome = welcome;
    this.place = this.#place();
  }

  get mechanics(): Mechanics {
    return this.#mechanics;
  }

  get movement(): Movement {
    return (this.#terms ?? this.#welcome).movement;
  }

  amend(terms: Terms): void {
    this.#terms = terms;
    this.place = this.#place();
  }

  revise({ movement, maxHealth }: Pick<Welcome, "movement" | "maxHealth">): void {
    this.#welcome = { ...this.#welcome, movement, maxHealth };
    this.#terms &&= { ...this.#terms, movement };
    this.place = this.#place();
  }

  adopt(mechanics: Mechanics): void {
    const reachMm = this.#mechanics.buildReachMm;
    this.#mechanics = mechanics;
    if (mechanics.buildReachMm !== reachMm) this.place = this.#place();
  }

  #place(): Place {
    const buildReachMm = this.#mechanics.buildReachMm ?? this.#welcome.buildReachMm;
    return placeOf({ ...this.#welcome, buildReachMm }, this.#terms);
  }
}
