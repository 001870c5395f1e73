/** Sorts a bag into what can be taken in hand. */

import type { BlockType, Game, ItemType, UniqueItem } from "@hexshard/sdk";
import { isUsable, labelOf, ownName, solidBlocks } from "../kinds.ts";

/** A block to place, an item to use, or with neither the empty hand. */
export interface Choice {
  /** The same for as long as it is the same stack, or the same item with data. */
  key: string;
  name: string;
  /** How many can be used: any number of a block, where building is free. */
  count: number;
  /** How many are in the bag. */
  carried: number;
  block?: BlockType;
  item?: ItemType;
  /** Of an item that has data of its own. */
  unique?: number;
}

export interface Bag {
  game: Game;
  inventory: ReadonlyMap<number, number>;
  uniques: readonly UniqueItem[];
  /** The plain colour on offer, where building takes no blocks. */
  paint: BlockType | undefined;
}

export const EMPTY_HAND: Choice = { key: "hand", name: "Empty hand", count: 0, carried: 0 };
export const PAINT_KEY = "paint";

/** Whether holding it is of any use, as far as the manifest tells. */
export function isForHand({ block, item, unique }: Choice): boolean {
  return block !== undefined || unique !== undefined || (item !== undefined && isUsable(item));
}

/** Whether the player has it now. */
export function isOnOffer(choice: Choice): boolean {
  return choice.count > 0 || choice === EMPTY_HAND;
}

/** Every sort of item, had or not: weapons, tools and items with data, then blocks, the hand, and the rest. */
export function sortBag({ game, inventory, uniques, paint }: Bag): Choice[] {
  const stackOf = (type: ItemType) => {
    const carried = (inventory.get(type.id) ?? 0) - uniques.filter(({ item }) => item === type.id).length;
    return { key: `stack ${type.id}`, name: labelOf(game, type), count: carried, carried };
  };
  const stacks = game.items.map((item) => ({ ...stackOf(item), item }));
  const singles = uniques.flatMap((unique) => {
    const item = game.item(unique.item);
    if (!item) return [];
    const name = ownName(unique) ?? labelOf(game, item);
    return { key: `unique ${unique.id}`, name, count: 1, carried: 1, item, unique: unique.id };
  });
  return [
    ...[...stacks.filter(isForHand), ...singles].sort((a, b) => a.item.id - b.item.id),
    ...solidBlocks(game).map((block) => ({ ...stackOf(block), block, ...(paint && { count: Infinity }) })),
    ...(paint
      ? [{ key: PAINT_KEY, name: labelOf(game, paint), count: Infinity, carried: 0, block: paint }]
      : []),
    EMPTY_HAND,
    ...stacks.filter((stack) => !isForHand(stack)),
  ];
}
