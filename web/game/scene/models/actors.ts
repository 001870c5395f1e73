/** Each entity's actor, cued by the session's events. */

import type { Entity, Session } from "@hexshard/sdk";
import { onHarm } from "../../harm.ts";
import { Actor } from "./actor.ts";

/** Harm that comes this soon after its cause used an item is that attack landing, and no new one. */
const LONGEST_FLIGHT_MS = 5000;

export class Actors {
  /** The player's own. Its attacks are cued from their input, without waiting for the server. */
  readonly own: Actor;
  private readonly actors = new WeakMap<Entity, Actor>();
  private readonly usedAt = new WeakMap<Actor, number>();

  constructor(private readonly session: Session) {
    this.own = new Actor(session.player.id);
    const anyone = (id: number) => (id === session.player.id ? this.own : this.other(id));
    session.on("swing", ({ attacker }) => this.other(attacker)?.strike(performance.now()));
    session.on("used", ({ entity }) => {
      const user = anyone(entity);
      if (user) this.usedAt.set(user, performance.now());
      this.other(entity)?.strike(performance.now());
    });
    session.on("hurt", ({ victim, by }) => {
      const attacker = by === undefined || by === victim ? undefined : anyone(by);
      const now = performance.now();
      if (attacker && now - (this.usedAt.get(attacker) ?? -Infinity) > LONGEST_FLIGHT_MS)
        attacker.strike(now);
    });
    onHarm(session, ({ victim }) => anyone(victim)?.flinch(performance.now()));
    session.on("digging", ({ entity, leftMs }) => {
      const digger = anyone(entity);
      if (digger) digger.digsUntil = performance.now() + leftMs;
    });
    session.on("animate", ({ entity, name }) => anyone(entity)?.play(name, performance.now()));
  }

  of(entity: Entity): Actor {
    let actor = this.actors.get(entity);
    if (!actor) this.actors.set(entity, (actor = new Actor(entity.id)));
    return actor;
  }

  private other(id: number): Actor | undefined {
    const entity = this.session.entities.get(id);
    return entity && this.of(entity);
  }
}
