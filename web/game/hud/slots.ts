/** Sorts a bag into what can be taken in hand. */

import type { BlockType, Game, ItemType, UniqueItem } from "@hexshard/sdk";
import { isUsable, ownName } from "../kinds.ts";

/** A block to place, an item to use, or with neither the empty hand. */
export interface Choice {
  /** The same for as long as it is the same stack, or the same item with data. */
  key: string;
  name: string;
  count: number;
  block?: BlockType;
  item?: ItemType;
  /** Of an item that has data of its own. */
  unique?: number;
}

export interface Bag {
  game: Game;
  inventory: ReadonlyMap<number, number>;
  uniques: readonly UniqueItem[];
  /** Those that have a slot even while the bag has none. */
  blocks: readonly BlockType[];
  /** Whether building takes no blocks. */
  isFree: boolean;
}

export const EMPTY_HAND: Choice = { key: "hand", name: "empty hand", count: 0 };

/** `slots` are the hotbar's, and `others` the items that the game has not made for the hand. */
export function sortBag({ game, inventory, uniques, blocks, isFree }: Bag): {
  slots: Choice[];
  others: Choice[];
} {
  const stackOf = ({ id, name }: ItemType) => ({
    key: `stack ${id}`,
    name,
    count: (inventory.get(id) ?? 0) - uniques.filter(({ item }) => item === id).length,
  });
  const stacks = game.items.map((item) => ({ ...stackOf(item), item })).filter(({ count }) => count > 0);
  const singles = uniques.flatMap((unique) => {
    const item = game.item(unique.item);
    if (!item) return [];
    return {
      key: `unique ${unique.id}`,
      name: ownName(unique) ?? item.name,
      count: 1,
      item,
      unique: unique.id,
    };
  });
  const items = [...stacks.filter(({ item }) => isUsable(item)), ...singles];
  return {
    slots: [
      ...items.sort((a, b) => a.item.id - b.item.id),
      ...blocks.map((block) => ({ ...stackOf(block), block, ...(isFree && { count: Infinity }) })),
      ...(game.items.some(isUsable) ? [EMPTY_HAND] : []),
    ],
    others: stacks.filter(({ item }) => !isUsable(item)),
  };
}
