/** What a game sees of other players, and of things. */

import type { ProjectileType } from "../game/content.js";
import type { EntityType, Faction } from "../game/game.js";
import type { PropertyValue } from "../wire/server.js";
import type { Quaternion } from "../world/rotation.js";
import type { Stance } from "../world/settings.js";
import type { Vec3 } from "../world/space.js";

export interface Pose {
  position: Vec3;
  yaw: number;
  /** Radians upwards, of a player who holds an item. Otherwise 0. */
  pitch: number;
  /** Of a thing that tumbles: about the middle of its box, in place of the yaw. */
  rotation: Quaternion | undefined;
}

/** As it is drawn at some time. */
export interface Projectile {
  readonly id: number;
  readonly kind: number;
  /** One that has only just been added to the game has none until the `game` event. */
  readonly type: ProjectileType | undefined;
  readonly position: Vec3;
  /** Metres a second. */
  readonly velocity: Vec3;
}

/** What a game's rules have made of a player or a thing, as far as this player is told. */
export interface Character {
  readonly faction: Faction | undefined;
  /** The key of a model that a script has set. `Presentation.modelOf` gives the one to draw. */
  readonly model: string | undefined;
  /** Text to draw over it. */
  readonly label: string | undefined;
  /** A clip to loop in place of idling. */
  readonly animation: string | undefined;
  /** By id, the built-in ones too. */
  readonly properties: ReadonlyMap<number, PropertyValue>;
  /** One of the game's own, by its name. */
  property(name: string): PropertyValue | undefined;
}

/** One object for as long as the entity is in sight, whichever servers hold it and the viewer. */
export interface Entity extends Character {
  readonly id: number;
  /** 0 is a player. */
  readonly kind: number;
  readonly isPlayer: boolean;
  /** A thing's kind. One that has only just been added to the game has none until the `game` event. */
  readonly type: EntityType | undefined;
  /** What it rides on, and in which seat. */
  readonly parent: number | undefined;
  readonly seat: number | undefined;
  /** Typed by a player: show it as text, never as markup. */
  readonly name: string;
  readonly health: number;
  /** The entity of the player who owns a thing. */
  readonly owner: number | undefined;
  /** Counts by item id. */
  readonly cargo: ReadonlyMap<number, number>;
  /** The item in a player's hand. */
  readonly held: number | undefined;
  readonly stance: Stance;
  /** These two are the latest. {@link pose} has them as they are drawn. */
  readonly pitch: number;
  readonly rotation: Quaternion | undefined;
  /**
   * Where to draw its feet, in world metres: a little in the past, between two updates. What the player drives is
   * predicted. A rider is in their seat.
   */
  pose(now?: number): Pose;
}

export interface EntityEvents {
  /** An entity has come into sight. */
  enter: Entity;
  /** The name, health, parent or another property of an entity in sight has changed. */
  describe: Entity;
  leave: Entity;
}
