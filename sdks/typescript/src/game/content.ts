/** A game's blocks, items and projectiles, in metres, seconds, kilograms and radians. Colours are `0xRRGGBB`. */

import type { Schemas } from "../api/http.js";
import { colourOfBlock, cssColour } from "../world/block.js";
import { formOfShape, type Nature, type Shape, usualForm, variantsOf } from "../world/form.js";
import { toMetres, type Vec3 } from "../world/space.js";

/** The server counts cooldowns and reloads in ticks. */
const TICKS_A_SECOND = 20;
const USUAL_BLOCK_HEALTH = 100;

export interface Named {
  readonly id: number;
  readonly name: string;
}

export interface ItemType extends Named {
  readonly colour: number;
  /** The most of it that a bag holds. */
  readonly stack: number | undefined;
  readonly weight: number;
  /** Between two uses. Where the game sets none, it is half a second. */
  readonly cooldown?: number;
  /** It digs the blocks that name its `sort`, `speed` times as fast. */
  readonly tool?: { readonly sort: string; readonly speed: number };
  readonly weapon?: Weapon;
}

/** What a hit does. */
export interface Harm {
  readonly damage: number;
  readonly blockDamage: number;
  /** The speed at which it throws its victim back. */
  readonly knockback: number;
}

export interface Weapon extends Harm {
  readonly attack: "melee" | "hitscan" | "projectile";
  /** A key for `Game.projectile`, whose harm takes the place of the weapon's. */
  readonly projectile: number | undefined;
  /** Of a melee or hitscan weapon. */
  readonly range: number;
  /** The widest angle between a shot and the aim. */
  readonly spread: number;
  /** The rays or projectiles of one shot. */
  readonly pellets: number;
  /** The shots between two reloads. 0 if it needs none. */
  readonly magazine: number;
  readonly reload: number;
  /** The item that each shot takes from the bag. */
  readonly ammo: number | undefined;
  /** Whether it can be used from a seat. */
  readonly mounted: boolean;
}

/** From a cell's lowest corner. */
export interface Box {
  readonly min: Vec3;
  readonly max: Vec3;
}

/** A block in a bag is the item with the block's id, which is that of its first variant. */
export interface BlockType extends ItemType {
  /** Whether it can be carried and placed. `nature` says whether it stops bodies. */
  readonly solid: boolean;
  readonly shape: Shape;
  readonly nature: Nature;
  /** The boxes to draw for each variant. The variants' ids count up from `id`. */
  readonly variants: readonly (readonly Box[])[];
  readonly seeThrough: boolean;
  /** How many cells far it lights. */
  readonly light: number;
  /** The damage that breaks it. At 0 nothing does. */
  readonly health: number;
  readonly digging: {
    /** Without the tool. */
    readonly time: number;
    /** The sort of tool that digs it faster. */
    readonly tool: string | undefined;
    readonly needsTool: boolean;
    /** Counts by item id. With none, the digger gets the block itself. */
    readonly drops: ReadonlyMap<number, number> | undefined;
  };
}

export interface ProjectileType extends Named, Harm {
  readonly colour: number;
  /** As it is drawn. It hits as a point. */
  readonly size: number;
  readonly speed: number;
  readonly gravity: number;
  readonly lifetime: number;
  /** Its harm falls evenly to nothing at the radius. */
  readonly blast: (Harm & { readonly radius: number }) | undefined;
}

export function rgb(colour: string): number {
  return parseInt(colour.slice(1), 16);
}

export function blockType(block: Schemas["BlockType"]): BlockType {
  const shape = (block.shape ?? "cube") as Shape;
  const nature = (block.nature ?? usualForm(block.id).nature) as Nature;
  const { time_ms = 0, tool, needs_tool = false, drops } = block.digging ?? {};
  const boxesOf = (variant: number) =>
    formOfShape(shape, variant, nature).boxes.map(({ min, max }) => ({
      min: toMetres(min),
      max: toMetres(max),
    }));
  return {
    ...carried(block),
    solid: block.solid,
    shape,
    nature,
    variants: Array.from({ length: variantsOf(shape) }, (_, variant) => boxesOf(variant)),
    seeThrough: block.see_through ?? false,
    light: block.light ?? 0,
    health: block.health ?? USUAL_BLOCK_HEALTH,
    digging: {
      time: time_ms / 1000,
      tool: tool ?? undefined,
      needsTool: needs_tool,
      drops: drops ? new Map(Object.entries(drops).map(([item, count]) => [Number(item), count])) : undefined,
    },
  };
}

/** Undefined unless the block is a plain colour. */
export function colourType(id: number): BlockType | undefined {
  const colour = colourOfBlock(id);
  if (colour === undefined) return undefined;
  return blockType({ id, name: `colour ${cssColour(colour)}`, colour: cssColour(colour), solid: true });
}

export function itemType(item: Schemas["ItemType"]): ItemType {
  const { tool, weapon } = item;
  const cooldownTicks = item.cooldown_ticks ?? undefined;
  return {
    ...carried(item),
    cooldown: cooldownTicks === undefined ? undefined : cooldownTicks / TICKS_A_SECOND,
    tool: tool ? { sort: tool.sort, speed: tool.speed_percent / 100 } : undefined,
    weapon: weapon ? weaponOf(weapon) : undefined,
  };
}

export function projectileType(projectile: Schemas["ProjectileType"]): ProjectileType {
  const { id, name, blast } = projectile;
  return {
    id,
    name,
    colour: rgb(projectile.colour),
    size: projectile.size_mm / 1000,
    speed: projectile.speed_mm_s / 1000,
    gravity: projectile.gravity_mm_s2 / 1000,
    lifetime: projectile.lifetime_ms / 1000,
    ...harmOf(projectile.harm),
    blast: blast ? { radius: blast.radius_mm / 1000, ...harmOf(blast.harm) } : undefined,
  };
}

function carried({ id, name, colour, bulk }: Schemas["BlockType"] | Schemas["ItemType"]): ItemType {
  const weight = (bulk?.weight_g ?? 0) / 1000;
  return { id, name, colour: rgb(colour), stack: bulk?.stack ?? undefined, weight };
}

function weaponOf(weapon: Schemas["Weapon"]): Weapon {
  const { attack = "melee", range_mm = 0, spread_mdeg = 0, reload_ticks = 0 } = weapon;
  return {
    attack: typeof attack === "string" ? attack : "projectile",
    projectile: typeof attack === "string" ? undefined : attack.projectile,
    ...harmOf(weapon.harm),
    range: range_mm / 1000,
    spread: (spread_mdeg * Math.PI) / 180_000,
    pellets: weapon.pellets || 1,
    magazine: weapon.magazine ?? 0,
    reload: reload_ticks / TICKS_A_SECOND,
    ammo: weapon.ammo ?? undefined,
    mounted: weapon.mounted ?? false,
  };
}

function harmOf({ damage = 0, block_damage = 0, knockback_mm_s = 0 }: Schemas["Harm"] = {}): Harm {
  return { damage, blockDamage: block_damage, knockback: knockback_mm_s / 1000 };
}
