/** What a game sees of other players. */

import type { Vec3 } from "../world/space.js";

/** One object for as long as the entity is in sight, whichever servers hold it and the viewer. */
export interface Entity {
  readonly id: number;
  /** 0 is a player. */
  readonly kind: number;
  readonly parent: number | undefined;
  /** Typed by a player: show it as text, never as markup. */
  readonly name: string;
  readonly health: number;
  readonly properties: ReadonlyMap<number, number | string>;
  /** Where to draw its feet, in world metres: a little in the past, between two updates. */
  pose(now?: number): { position: Vec3; yaw: number };
}

export interface EntityEvents {
  /** An entity has come into sight. */
  enter: Entity;
  /** The name, health or another property of an entity in sight has changed. */
  describe: Entity;
  leave: Entity;
}
