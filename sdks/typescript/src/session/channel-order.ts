/** Keeps channels' lines in order when the player changes servers: the old one may have lines still on their way. */

import type { TextMessage } from "../wire/server.js";

const LONGEST_HOLD_MS = 2000;

export class ChannelOrder {
  #held: TextMessage[] = [];
  /** Undefined while lines pass at once. */
  #holdUntil: number | undefined;

  constructor(private readonly deliver: (line: TextMessage) => void) {}

  /** Another server has taken over. Its lines wait until the replaced connection has ended. */
  hold(now: number): void {
    this.release();
    this.#holdUntil = now + LONGEST_HOLD_MS;
  }

  /** From the active connection. */
  hear(line: TextMessage): void {
    if (this.#holdUntil === undefined || line.channel === undefined) this.deliver(line);
    else this.#held.push(line);
  }

  poll(now: number, isReadingReplaced: boolean): void {
    if (this.#holdUntil !== undefined && (!isReadingReplaced || now >= this.#holdUntil)) this.release();
  }

  release(): void {
    this.#holdUntil = undefined;
    for (const line of this.#held.splice(0)) this.deliver(line);
  }
}
