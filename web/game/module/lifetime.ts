/** One run of a module: catches what its callbacks throw, and undoes what it has added when it ends. */

import { HexshardError } from "@hexshard/sdk";

export class Lifetime {
  private readonly ending = new AbortController();
  private readonly cleanUps = new Set<() => unknown>();

  constructor(readonly report: (fault: unknown) => void) {}

  get signal(): AbortSignal {
    return this.ending.signal;
  }

  /** The callback, with whatever it throws or rejects with reported. It does nothing once the run has ended. */
  guard<Values extends unknown[]>(callback: (...values: Values) => unknown): (...values: Values) => void {
    if (typeof callback !== "function") throw new TypeError(`the callback is ${callback}: give a function`);
    return (...values) => {
      if (!this.signal.aborted) this.attempt(() => callback(...values));
    };
  }

  /** Runs `cleanUp` at the end, or now if that has passed. Returns a function that runs it sooner. */
  defer(cleanUp: () => unknown): () => void {
    const run = () => {
      if (this.cleanUps.delete(run)) this.attempt(cleanUp);
    };
    this.cleanUps.add(run);
    if (this.signal.aborted) run();
    return run;
  }

  /** The latest clean-up runs first, so the module's own finds its objects still in place. */
  end(): void {
    this.ending.abort();
    for (const cleanUp of [...this.cleanUps].reverse()) cleanUp();
  }

  private attempt(work: () => unknown): void {
    try {
      const outcome = work();
      if (!(outcome instanceof Promise)) return;
      outcome.catch((fault: unknown) => {
        // The player is told of a refusal anyway, and what was waiting on the signal rejects with its reason.
        const isAbort = this.signal.aborted && fault === this.signal.reason;
        if (!isAbort && !(fault instanceof HexshardError)) this.report(fault);
      });
    } catch (fault) {
      this.report(fault);
    }
  }
}
