/** One revision of a game: the names and looks behind the ids that servers send. Colours are `0xRRGGBB`. */

import type { Schemas } from "../api/http.js";
import type { Vec3 } from "../world/space.js";
import { type Command, commandOf } from "./commands.js";
import {
  type BlockType,
  blockType,
  colourType,
  type ItemType,
  itemType,
  type Named,
  type ProjectileType,
  projectileType,
  rgb,
} from "./content.js";
import { Presentation } from "./presentation.js";

export interface Faction extends Named {
  readonly label: string;
  readonly colour: number;
}

export interface PropertyType extends Named {
  /** The game wants a property that has one shown to players. */
  readonly label: string | undefined;
}

/** A kind of thing. Its lengths are metres, with x ahead, y up and z to its right. */
export interface EntityType extends Named {
  readonly label: string;
  /** Of its box, whose floor has the thing's position in its middle. */
  readonly size: Vec3;
  /** A name for `Client.model`. The model is stretched to fill the box. */
  readonly model: string | undefined;
  readonly colour: number;
  /** 0 if it cannot be hit. */
  readonly maxHealth: number;
  /** How many items it holds. */
  readonly capacity: number;
  /** Where riders' feet are. The first one drives. */
  readonly seats: readonly Vec3[];
  /** In metres a second, and 0 if it cannot be driven. */
  readonly topSpeed: number;
  /** How it answers a driver: a mount moves as a player does. */
  readonly drive: "mount" | "vehicle" | undefined;
  /** Whether it stops players, who can stand on it. */
  readonly solid: boolean;
  /** Whether it turns about every axis, and so has a `rotation`. */
  readonly tumbles: boolean;
  /** What interacting with it does, in words for players. */
  readonly action: string | undefined;
}

/** An id or a name. */
type Key = number | string | null | undefined;

const metres = ([x, y, z]: readonly number[]): Vec3 => ({ x: x / 1000, y: y / 1000, z: z / 1000 });

function find<Entry extends Named>(list: readonly Entry[], key: Key): Entry | undefined {
  return list.find(({ id, name }) => id === key || name === key);
}

function driveOf({ speed_mm_s, mass_kg }: Schemas["Kind"]): EntityType["drive"] {
  if (speed_mm_s === 0) return undefined;
  return mass_kg > 0 ? "vehicle" : "mount";
}

export class Game {
  /** The same for all its revisions. */
  readonly id: string;
  readonly name: string;
  /** Of the state that its scripts save. */
  readonly version: number;
  /** Grows whenever the game is changed. No two games share one. */
  readonly revision: number;
  /** The built-in ones, then the game's. */
  readonly blocks: readonly BlockType[];
  /** Those that are not blocks. */
  readonly items: readonly ItemType[];
  readonly projectiles: readonly ProjectileType[];
  readonly factions: readonly Faction[];
  readonly properties: readonly PropertyType[];
  readonly kinds: readonly EntityType[];
  /** Messages for `Session.send` that the game wants offered to players. */
  readonly commands: readonly Command[];
  /** Its art, sounds and theme. */
  readonly presentation: Presentation;
  readonly combat: {
    /** A swing's, in metres. */
    readonly reach: number;
    /** Between two swings. */
    readonly cooldownTicks: number;
    /** Whether the dead wait for the game's rules to respawn them. */
    readonly manualRespawn: boolean;
    /** A fall does `damage` for each metre past `safe`. */
    readonly fall: { readonly safe: number; readonly damage: number } | undefined;
  };
  /** For building and giving, in metres, if the game sets it. `Place.buildReach` has the one in force. */
  readonly reach: number | undefined;
  /** The kilograms that a bag holds, if there is a limit. */
  readonly carryLimit: number | undefined;
  /** By the id of each variant. */
  readonly #variants: ReadonlyMap<number, BlockType>;

  /** From the reply of `GET /api/game`. An art file's URL is `filesUrl` followed by its id. */
  constructor(info: Schemas["Game"], filesUrl = "/api/game/files/") {
    [this.id, this.name, this.version, this.revision] = [info.id, info.name, info.version, info.revision];
    this.blocks = info.blocks.map(blockType);
    this.#variants = new Map(this.blocks.flatMap((type) => type.variants.map((_, n) => [type.id + n, type])));
    this.items = info.items.map(itemType);
    this.projectiles = (info.projectiles ?? []).map(projectileType);
    this.factions = info.factions.map((faction) => ({ ...faction, colour: rgb(faction.colour) }));
    this.properties = info.properties.map(({ id, name, label }) => ({ id, name, label: label ?? undefined }));
    this.kinds = info.kinds.map((kind) => ({
      id: kind.id,
      name: kind.name,
      label: kind.label,
      size: metres(kind.size_mm),
      model: kind.model ?? undefined,
      colour: rgb(kind.colour),
      maxHealth: kind.health,
      capacity: kind.cargo,
      seats: kind.seats_mm.map(metres),
      topSpeed: kind.speed_mm_s / 1000,
      drive: driveOf(kind),
      solid: kind.solid ?? false,
      tumbles: kind.tumbles ?? false,
      action: kind.action ?? undefined,
    }));
    this.presentation = new Presentation(info.presentation ?? {}, filesUrl);
    this.commands = info.commands.map((command) => commandOf(command, this.presentation));
    const { reach_mm, cooldown_ticks, manual_respawn = false, fall } = info.combat;
    this.combat = {
      reach: reach_mm / 1000,
      cooldownTicks: cooldown_ticks,
      manualRespawn: manual_respawn,
      fall: fall ? { safe: fall.safe_mm / 1000, damage: fall.damage } : undefined,
    };
    this.reach = typeof info.reach_mm === "number" ? info.reach_mm / 1000 : undefined;
    this.carryLimit = typeof info.carry_limit_g === "number" ? info.carry_limit_g / 1000 : undefined;
  }

  /** Each of these takes an id or a name. This one finds blocks too: for any variant, the item that placing it takes. */
  item(key: Key): ItemType | undefined {
    return this.#listedBlock(key) ?? find(this.items, key);
  }

  /** Also by the id of any variant, and for a plain colour. */
  block(key: Key): BlockType | undefined {
    return this.#listedBlock(key) ?? (typeof key === "number" ? colourType(key) : undefined);
  }

  projectile(key: Key): ProjectileType | undefined {
    return find(this.projectiles, key);
  }

  faction(key: Key): Faction | undefined {
    return find(this.factions, key);
  }

  property(key: Key): PropertyType | undefined {
    return find(this.properties, key);
  }

  kind(key: Key): EntityType | undefined {
    return find(this.kinds, key);
  }

  #listedBlock(key: Key): BlockType | undefined {
    return typeof key === "number" ? this.#variants.get(key) : find(this.blocks, key);
  }
}
