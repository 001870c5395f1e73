/** Says when input steps are due: by the clock, however late or seldom it is asked. */

import { clamp } from "../world/space.js";

/** Steps overdue by more than this many are never taken. The server saves up 50. */
const MAX_CATCH_UP = 40;
/** Inputs that wait at the server for longer than this many periods, for a whole window, are a backlog. */
const BACKLOG_PERIODS = 3;
const WINDOW_MS = 2000;
/** Steps are this much further apart while there is a backlog. */
const EASE_OFF = 1.15;

export class Pacer {
  /** As the server has it. */
  periodMs = 50;
  #steppedAt: number | undefined;
  #stretch = 1;
  #window = { until: 0, leastWaitMs: 0 };

  get #intervalMs(): number {
    return this.periodMs * this.#stretch;
  }

  /** Counts the steps that are due as taken. */
  takeDue(now: number): number {
    this.#steppedAt ??= now;
    const due = Math.max(Math.floor((now - this.#steppedAt) / this.#intervalMs), 0);
    this.#steppedAt += due * this.#intervalMs;
    return Math.min(due, MAX_CATCH_UP);
  }

  /** How far the time is from the latest step to the next, from 0 to 1. */
  progress(now: number): number {
    return clamp((now - (this.#steppedAt ?? now)) / this.#intervalMs, 0, 1);
  }

  untilNextMs(now: number): number {
    return (1 - this.progress(now)) * this.#intervalMs;
  }

  /**
   * Notes how long the oldest unacknowledged input has waited, beyond the round trip. A server that lost
   * ticks never gains on a client that keeps full pace, and the delay would stay for good.
   */
  observeWait(waitMs: number, now: number): void {
    const leastWaitMs = Math.min(this.#window.leastWaitMs, waitMs);
    const isBacklog = leastWaitMs > BACKLOG_PERIODS * this.periodMs;
    if (!isBacklog) this.#stretch = 1;
    if (now < this.#window.until) {
      this.#window.leastWaitMs = leastWaitMs;
    } else {
      if (isBacklog) this.#stretch = EASE_OFF;
      this.#window = { until: now + WINDOW_MS, leastWaitMs: waitMs };
    }
  }
}
