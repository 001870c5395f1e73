/** Turns one connection's tick numbers into local time, so that samples run on across a change of server. */

import type { Tick } from "../wire/server.js";

/** The least delayed of this many frames sets the estimate. */
const WINDOW = 30;
/** The share of a rise in that delay that is taken up each frame. */
const RISE = 0.2;
/** More than lie between the latest tick and the one that is being drawn. */
const MAX_DATED = 32;

export class TickClock {
  /** When the latest tick's frame would have arrived, had nothing held it up. */
  at = 0;
  #last: Tick | undefined;
  /** The sum of the periods so far. */
  #serverMs = 0;
  #offset = Infinity;
  readonly #offsets: number[] = [];
  /** The latest ticks, with the times that their samples were given. These numbers do not wrap. */
  #dated: { number: number; at: number }[] = [];

  /** By how many ticks this one has been overtaken. Below 0 it is news. Numbers wrap at 32 bits. */
  ageOf({ number }: Tick): number {
    return this.#last ? (this.#last.number - number) | 0 : -1;
  }

  /** Only for a tick that is news. */
  observe(tick: Tick, now: number): void {
    const number = this.#last ? this.#dated[this.#dated.length - 1].number - this.ageOf(tick) : tick.number;
    if (this.#last) this.#serverMs -= this.ageOf(tick) * this.#last.periodMs;
    this.#last = tick;
    if (this.#offsets.push(now - this.#serverMs) > WINDOW) this.#offsets.shift();
    const least = Math.min(...this.#offsets);
    this.#offset = least < this.#offset ? least : this.#offset + (least - this.#offset) * RISE;
    this.at = this.#serverMs + this.#offset;
    this.#dated = [
      ...this.#dated.filter(({ at }) => at < this.at).slice(1 - MAX_DATED),
      { number, at: this.at },
    ];
  }

  /** The tick, with its fraction, whose poses a track shows for a local time. Like a track, it stops at the latest. */
  shownAt(time: number): number {
    if (!this.#last) return 0;
    const index = this.#dated.findLastIndex(({ at }) => at <= time);
    const from = this.#dated[Math.max(index, 0)];
    // Just after a crossing, the samples that are shown are still the old server's.
    if (index < 0) return from.number - (from.at - time) / Math.max(this.#last.periodMs, 1);
    const to = this.#dated.at(index + 1);
    return to
      ? from.number + ((to.number - from.number) * (time - from.at)) / (to.at - from.at)
      : from.number;
  }

  /** The number of the tick nearest to a local time. */
  tickAt(time: number): number {
    return this.#last ? this.#last.number + Math.round((time - this.at) / this.#last.periodMs) : 0;
  }
}
