/** Keeps a session's copy of its zone's game current. While control is away, the last copy stands. */

import type { Game } from "./game.js";

const RETRY_MS = 2000;

export interface GameSource {
  now(): number;
  /** The game that a zone runs. */
  game(zoneId: string): Promise<Game>;
}

export class GameFollower {
  #current: Game | undefined;
  #zoneId = "";
  #dueAt = Infinity;
  #isFetching = false;

  constructor(
    private readonly source: GameSource,
    private readonly changed: (game: Game) => void,
  ) {}

  get current(): Game {
    if (!this.#current) throw new Error("the session has not begun");
    return this.#current;
  }

  /** The player is in another zone. If its `game` is given, that is taken at once and the caller announces it. */
  enter(zoneId: string, game: Game | undefined): void {
    this.#zoneId = zoneId;
    if (game && game.revision !== this.#current?.revision) this.#current = game;
  }

  /** The game has changed, or may have. A fetch that is under way may have missed it, so another follows. */
  doubt(): void {
    this.#dueAt = -Infinity;
    void this.poll();
  }

  async poll(): Promise<void> {
    if (this.#isFetching || this.source.now() < this.#dueAt) return;
    [this.#isFetching, this.#dueAt] = [true, Infinity];
    const zoneId = this.#zoneId;
    const game = await this.source.game(zoneId).catch(() => undefined);
    this.#isFetching = false;
    // The answer may be another game's by now. Each Welcome doubts anew.
    if (zoneId !== this.#zoneId) return;
    if (!game) this.#dueAt = this.source.now() + RETRY_MS;
    else if (game.revision !== this.current.revision) this.changed((this.#current = game));
  }
}
