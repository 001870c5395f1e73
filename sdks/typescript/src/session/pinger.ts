/** Measures the round trip. Its pings also keep a connection alive while no inputs flow. */

import type { ClientMessage } from "../wire/client.js";

const EVERY_MS = 1000;
const SAMPLES = 5;

export class Pinger {
  /** The median of the last few, which a pong that waited for a busy page does not sway. */
  roundTripMs: number | undefined;
  readonly #samples: number[] = [];
  /** By nonce. */
  readonly #sentAt = new Map<number, number>();
  #nonce = 0;
  #nextAt = 0;

  takeDue(now: number): ClientMessage[] {
    if (now < this.#nextAt) return [];
    this.#nextAt = now + EVERY_MS;
    this.#sentAt.set(++this.#nonce, now);
    this.#sentAt.delete(this.#nonce - SAMPLES);
    return [{ kind: "ping", nonce: this.#nonce }];
  }

  pong(nonce: number, now: number): void {
    const sentAt = this.#sentAt.get(nonce);
    if (sentAt === undefined) return;
    if (this.#samples.push(now - sentAt) > SAMPLES) this.#samples.shift();
    this.roundTripMs = this.#samples.toSorted((a, b) => a - b)[(this.#samples.length - 1) >> 1];
  }
}
