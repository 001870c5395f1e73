/** Names, labels, health and damage over heads. They are page text, so they stay sharp at any resolution. */

import { cssColour, type Entity, type Session } from "@hexshard/sdk";
import { MathUtils, type Vector3 } from "three";
import { make, showText } from "../dom.ts";
import { onHarm } from "../harm.ts";
import type { Stage } from "./stage.ts";

const MOST_TAGS = 24;
const RANGE_M = 40;

export interface Sighting {
  entity: Entity;
  /** Relative to the floating origin. */
  feet: Vector3;
  distance: number;
  /** How far above the feet its tag goes. */
  top: number;
}

interface Tag {
  root: HTMLElement;
  label: HTMLElement;
  name: HTMLElement;
  health: HTMLElement;
}

/** Text in the world shrinks with distance, but only so far that it can still be read. */
export function tagScale(distance: number): number {
  return MathUtils.clamp(0.55 + 4 / distance, 0.65, 1.15);
}

export class Tags {
  private readonly tags = new Map<Entity, Tag>();

  constructor(
    private readonly layer: HTMLElement,
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    onHarm(session, ({ victim: id, damage }) => {
      const victim = session.entities.get(id);
      const number = make("span", "damage", `−${damage}`);
      number.addEventListener("animationend", () => number.remove());
      if (victim && !document.hidden) this.tags.get(victim)?.root.append(number);
    });
  }

  update(sightings: readonly Sighting[]): void {
    const shown = new Set<Entity>();
    for (const { entity, feet, distance, top } of sightings.toSorted((a, b) => a.distance - b.distance)) {
      if (distance > RANGE_M || shown.size === MOST_TAGS) break;
      const head = feet.clone().setY(feet.y + top);
      const { x, y, z } = head.project(this.stage.camera);
      if (Math.max(Math.abs(x), Math.abs(y)) > 1.1 || Math.abs(z) > 1) continue;
      shown.add(entity);
      const { root, label, name, health } = this.tags.get(entity) ?? this.add(entity);
      showText(label, entity.label || undefined);
      if (name.textContent !== entity.name) name.textContent = entity.name;
      name.style.borderColor = entity.faction ? cssColour(entity.faction.colour) : "";
      name.classList.toggle("sworn", entity.faction !== undefined);
      health.style.setProperty("--share", String(entity.health / this.session.place.maxHealth));
      const scale = tagScale(distance);
      root.style.transform = `translate(${((1 + x) * innerWidth) / 2}px, ${((1 - y) * innerHeight) / 2}px) scale(${scale})`;
      root.style.opacity = String(1 - MathUtils.smoothstep(distance, RANGE_M * 0.7, RANGE_M));
      root.style.zIndex = String(MOST_TAGS - shown.size);
    }
    for (const [entity, { root }] of this.tags) {
      if (shown.has(entity)) continue;
      root.remove();
      this.tags.delete(entity);
    }
  }

  private add(entity: Entity): Tag {
    const [label, name, health] = [make("bdi", "caption"), make("bdi", "name"), make("span", "bar")];
    const tag = { root: make("div", "tag", label), label, name, health };
    if (entity.isPlayer) tag.root.append(name, health);
    this.layer.append(tag.root);
    this.tags.set(entity, tag);
    return tag;
  }
}
