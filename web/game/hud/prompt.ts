/** The card for what the player looks at or rides in, with the button that uses it or gets out. */

import type { Entity, Session, Vec3 } from "@hexshard/sdk";
import { byId, make, showChildren, showText } from "../dom.ts";
import type { Gaze } from "../scene/gaze.ts";
import { fact, factionBadge, labelledFacts, listItems } from "./facts.ts";

const REFRESH_MS = 100;
const KM_H = 3.6;
/** A door's variants from this one on are open. */
const FIRST_OPEN = 4;

export class Prompt {
  private readonly card = byId("prompt");
  private readonly facts = byId("prompt-facts");
  private readonly button = byId("use");
  private readonly action = byId("use-action");

  constructor(
    private readonly session: Session,
    private readonly gaze: Gaze,
  ) {
    setInterval(() => document.hidden || this.refresh(), REFRESH_MS);
  }

  use(): void {
    if (this.session.player.ride) return void this.session.dismount();
    const subject = this.subject();
    const door = this.door(subject);
    if (subject?.type) void this.session.interact(subject.id);
    else if (door) void this.session.open(door.cell, !door.isOpen);
  }

  /** A thing in front of it comes first. */
  private door(subject: Entity | undefined): { cell: Vec3; isOpen: boolean } | undefined {
    const { game, player } = this.session;
    const hit = subject?.type || player.ride || player.health === 0 ? undefined : this.gaze.door();
    const type = game.block(hit?.block);
    return hit && type && { cell: hit.cell, isOpen: hit.block - type.id >= FIRST_OPEN };
  }

  private subject(): Entity | undefined {
    const { entities, player } = this.session;
    if (player.ride) return entities.get(player.ride.vehicle);
    return player.health > 0 ? this.gaze.subject() : undefined;
  }

  private lines(subject: Entity): HTMLElement[] {
    const { game, player } = this.session;
    const { type, faction, cargo, health } = subject;
    const lines = labelledFacts(subject, game);
    // A player's name, health and faction are over their head already.
    if (!type && lines.length === 0) return [];
    const title = make("li", "title", make("bdi", "", subject.name || (type?.label ?? "")));
    if (faction) title.append(" ", factionBadge(faction));
    if (player.ride)
      title.append(
        " ",
        make("span", "speed", `${Math.round(Math.hypot(player.velocity.x, player.velocity.z) * KM_H)} km/h`),
      );
    if (type?.capacity) lines.unshift(fact("Holds", listItems(cargo, game)));
    if (type?.maxHealth) lines.unshift(fact("Health", `${health} of ${type.maxHealth}`));
    return [title, ...lines];
  }

  private refresh(): void {
    const [subject, { ride }] = [this.subject(), this.session.player];
    const door = this.door(subject);
    const leave = subject?.type?.drive === "mount" ? "Get off" : "Get out";
    const action = ride ? leave : door ? (door.isOpen ? "Shut" : "Open") : subject?.type?.action;
    showChildren(this.facts, subject ? this.lines(subject) : []);
    showText(this.action, action);
    this.button.hidden = action === undefined;
    this.card.hidden = this.facts.hidden && this.button.hidden;
  }
}
