/** What scripts emit. A module starts some time after the player has joined, so it is kept until someone listens. */

import type { Session } from "@hexshard/sdk";

/** The oldest go beyond this many. */
const MOST_KEPT = 256;

export class Emits {
  private readonly listeners = new Set<(event: unknown) => void>();
  private kept: unknown[] = [];

  constructor(session: Session) {
    session.on("gameEvent", (event) => {
      if (session.game.presentation.clientModule === undefined) return;
      if (this.kept.push(event) > MOST_KEPT) this.kept.shift();
      this.deliver();
    });
  }

  listen(listener: (event: unknown) => void): () => void {
    this.listeners.add(listener);
    // Later, so that the caller has finished setting up, and any other listeners of its own hear them too.
    queueMicrotask(() => this.deliver());
    return () => void this.listeners.delete(listener);
  }

  forget(): void {
    this.kept = [];
  }

  private deliver(): void {
    while (this.listeners.size > 0 && this.kept.length > 0) {
      const event = this.kept.shift();
      for (const listener of [...this.listeners]) listener(event);
    }
  }
}
