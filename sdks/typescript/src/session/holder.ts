/** The server that holds the player: its Welcome, and what it has said since that replaces a part of that. */

import { DEFAULT_MECHANICS, type Mechanics } from "../wire/mechanics.js";
import type { Terms, Welcome } from "../wire/server.js";
import type { Movement } from "../world/movement.js";
import { placeOf } from "./place.js";
import type { Rules } from "./stepper.js";
import type { Place } from "./types.js";

/** That of a game that sets none. */
const MAX_REACH_MM = 20_000;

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
    const buildReachMm = mechanics.buildReachMm ?? MAX_REACH_MM;
    this.#mechanics = mechanics;
    if (buildReachMm === this.#welcome.buildReachMm) return;
    this.#welcome = { ...this.#welcome, buildReachMm };
    this.place = this.#place();
  }

  #place(): Place {
    return placeOf(this.#welcome, this.#terms);
  }
}
