/** The time of day, which follows the servers' wall clock and so agrees in every hex. */

import type { Sky } from "../game/art.js";

export class Daytime {
  /** The server's Unix time less the local one. Until a server has told it, this machine's clock stands in. */
  #offsetMs: number;

  constructor(now: number) {
    this.#offsetMs = Date.now() - now;
  }

  hear(unixMs: number, now: number): void {
    this.#offsetMs = unixMs - now;
  }

  hourAt(now: number, { dayLength, hour }: Sky): number | undefined {
    if (dayLength === 0) return hour;
    const dayMs = Math.round(dayLength * 1000);
    return (((now + this.#offsetMs) % dayMs) / dayMs) * 24;
  }
}
