/**
 * Finds out what awaits the player on a server before they connect to it. Its first frame can then be read by the
 * right game, and what a reset has cleared is never shown beside what has come since.
 */

import type { GameSource } from "../game/follower.js";
import type { Game } from "../game/game.js";
import type { Ticket } from "../links/link.js";
import { spaceOf, worldOf } from "./place.js";

/** Control's answer to a join. */
export interface Seat extends Ticket {
  readonly zoneId: string;
}

export interface ArrivalSource extends GameSource {
  /** How often a world has been reset. */
  resets(worldId: string): Promise<number>;
}

export interface Landing {
  /** Undefined in the same world or owned zone as before. */
  readonly game: Game | undefined;
  /** Chunks, entities and requests carry over only if it is the `same`. */
  readonly space: "first" | "same" | "other" | "reset";
}

interface Expected {
  readonly game?: Game;
  readonly resets: number;
}

export class Arrivals {
  #last: { serverId: string; space: string; resets: number } | undefined;
  /** By server, for the seats since the last Welcome. */
  readonly #expected = new Map<string, Expected>();

  constructor(private readonly source: ArrivalSource) {}

  /** Rejects if control does not answer. */
  async prepare(seat: Seat): Promise<Ticket> {
    const { serverId, zoneId } = seat;
    // No server outlasts a reset, or changes its zone.
    if (serverId === this.#last?.serverId) return seat;
    const world = worldOf(zoneId);
    const [game, resets] = await Promise.all([
      spaceOf(zoneId) === this.#last?.space ? undefined : this.source.game(zoneId),
      world === undefined ? 0 : this.source.resets(world),
    ]);
    this.#expected.set(serverId, { game, resets });
    return seat;
  }

  /** A server has taken the player: from a seat, or at a border. */
  land({ serverId, zoneId }: { serverId: string; zoneId: string }): Landing {
    const [last, space] = [this.#last, spaceOf(zoneId)];
    const { game, resets = last?.resets ?? 0 } = this.#expected.get(serverId) ?? {};
    this.#expected.clear();
    this.#last = { serverId, space, resets };
    if (!last) return { game, space: "first" };
    if (last.space !== space) return { game, space: "other" };
    return { game, space: last.resets === resets ? "same" : "reset" };
  }
}
