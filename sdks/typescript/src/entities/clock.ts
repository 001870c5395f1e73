/** Turns one connection's tick numbers into local time, so that samples run on across a change of server. */

import type { Tick } from "../wire/server.js";

/** The least delayed of this many frames sets the estimate. */
const WINDOW = 30;
/** The share of a rise in that delay that is taken up each frame. */
const RISE = 0.2;

export class TickClock {
  /** When the latest tick's frame would have arrived, had nothing held it up. */
  at = 0;
  #last: Tick | undefined;
  /** The sum of the periods so far. */
  #serverMs = 0;
  #offset = Infinity;
  readonly #offsets: number[] = [];

  /** By how many ticks this one has been overtaken. Below 0 it is news. Numbers wrap at 32 bits. */
  ageOf({ number }: Tick): number {
    return this.#last ? (this.#last.number - number) | 0 : -1;
  }

  /** Only for a tick that is news. */
  observe(tick: Tick, now: number): void {
    if (this.#last) this.#serverMs -= this.ageOf(tick) * this.#last.periodMs;
    this.#last = tick;
    if (this.#offsets.push(now - this.#serverMs) > WINDOW) this.#offsets.shift();
    const least = Math.min(...this.#offsets);
    this.#offset = least < this.#offset ? least : this.#offset + (least - this.#offset) * RISE;
    this.at = this.#serverMs + this.#offset;
  }

  /** The number of the tick nearest to a local time. */
  tickAt(time: number): number {
    return this.#last ? this.#last.number + Math.round((time - this.at) / this.#last.periodMs) : 0;
  }
}
