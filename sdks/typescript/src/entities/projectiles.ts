/** The projectiles in sight, flown on between messages. One keeps its id from one hex's server to the next. */

import type { Game } from "../game/game.js";
import type { Flight } from "../wire/server.js";
import { Easing, type Placement } from "../world/easing.js";
import { add, scale, toMetres } from "../world/space.js";
import type { Projectile } from "./types.js";

const FORGET_AFTER_MS = 1000;
/** News of one that has ended may still come by way of a neighbouring hex, for this long. */
const ENDED_FOR_MS = 2000;
const FADE_MS = 100;

interface Flying {
  readonly flight: Flight;
  /** When it was where `flight` says. */
  readonly at: number;
  readonly easing: Easing;
}

export class Projectiles {
  readonly #flying = new Map<number, Flying>();
  /** When each ended. */
  readonly #ended = new Map<number, number>();

  constructor(private readonly game: () => Game) {}

  hear(flight: Flight, at: number, now: number): void {
    if (this.#ended.has(flight.id)) return;
    const known = this.#flying.get(flight.id);
    const flying = { flight, at, easing: new Easing(FADE_MS) };
    if (known) flying.easing.start(drawn(known, now), flown(flying, now), now);
    this.#flying.set(flight.id, flying);
  }

  /** Says whether this is the first word of its end. */
  end(id: number, now: number): boolean {
    if (this.#ended.has(id)) return false;
    this.#flying.delete(id);
    this.#ended.set(id, now);
    return true;
  }

  expire(now: number): void {
    for (const [id, { at }] of this.#flying) if (now - at > FORGET_AFTER_MS) this.#flying.delete(id);
    for (const [id, at] of this.#ended) if (now - at > ENDED_FOR_MS) this.#ended.delete(id);
  }

  clear(): void {
    this.#flying.clear();
    this.#ended.clear();
  }

  drawnAt(now: number): Projectile[] {
    const fresh = [...this.#flying.values()].filter(({ at }) => now - at <= FORGET_AFTER_MS);
    return fresh.map((flying) => {
      const { id, projectileKind: kind, velocity, gravity } = flying.flight;
      return {
        id,
        kind,
        type: this.game().projectile(kind),
        position: drawn(flying, now).position,
        velocity: toMetres({ ...velocity, y: velocity.y - gravity * secondsFlown(flying, now) }),
      };
    });
  }
}

function secondsFlown({ at }: Flying, now: number): number {
  return Math.max(now - at, 0) / 1000;
}

function flown(flying: Flying, now: number): Placement {
  const { position, velocity, gravity } = flying.flight;
  const seconds = secondsFlown(flying, now);
  const mean = { ...velocity, y: velocity.y - (gravity * seconds) / 2 };
  return { position: toMetres(add(position, scale(mean, seconds))), yaw: 0 };
}

function drawn(flying: Flying, now: number): Placement {
  return flying.easing.drawn(flown(flying, now), now);
}
