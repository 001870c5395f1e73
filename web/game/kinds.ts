/** Questions about a game's blocks and items. */

import type { BlockType, Box, Game, ItemType, Session, UniqueItem } from "@hexshard/sdk";

/** The blocks that can be carried and placed. */
export function solidBlocks(game: Game): BlockType[] {
  return game.blocks.filter(({ solid }) => solid);
}

/** The boxes that a block is drawn with. One of an unknown kind is a cube. */
export function boxesOf(block: number, game: Game): readonly Box[] {
  const type = game.block(block);
  return type?.variants[block - type.id] ?? [{ min: { x: 0, y: 0, z: 0 }, max: { x: 1, y: 1, z: 1 } }];
}

/** What players see an item or a block called. */
export function labelOf(game: Game, { name }: ItemType): string {
  return game.presentation.item(name).label;
}

/** Whether the game has made the item for the hand. */
export function isUsable({ weapon, tool, cooldown }: ItemType): boolean {
  return weapon !== undefined || tool !== undefined || cooldown !== undefined;
}

export function isRanged(item: ItemType | undefined): boolean {
  return item?.weapon !== undefined && item.weapon.attack !== "melee";
}

/** Whether the player holds a weapon that can be used from a seat. */
export function holdsMountedWeapon(session: Session): boolean {
  return session.game.item(session.held()?.item)?.weapon?.mounted ?? false;
}

/** The `name` in an item's data. A player may have typed it. */
export function ownName({ data }: UniqueItem): string | undefined {
  const { name } = Object(data) as { name?: unknown };
  return (typeof name === "string" && name.trim()) || undefined;
}

export type ItemSort = "gun" | "launcher" | "blade" | "pick" | "parcel";

/** What an item is drawn as, if the game gives it only a colour. */
export function sortOf({ weapon, tool }: ItemType): ItemSort {
  if (weapon?.attack === "hitscan") return "gun";
  if (weapon?.attack === "projectile") return "launcher";
  if (tool) return "pick";
  return weapon ? "blade" : "parcel";
}
