/** What an item grid shows. */

import type { Game, ItemsWidget, Session } from "@hexshard/sdk";
import { ownName } from "../kinds.ts";

/** All the plain items of one sort, or a single one that has data. */
export interface Stack {
  key: string;
  item: number;
  /** What scripts call the item. */
  name: string;
  label: string;
  description: string | undefined;
  count: number;
  unique?: number;
}

function plainStack(game: Game, item: number, count: number): Stack {
  const name = game.item(item)?.name ?? game.block(item)?.name ?? String(item);
  const { label, description } = game.presentation.item(name);
  return { key: `stack ${item}`, item, name, label, description, count };
}

export function stacksOf(session: Session, grid: ItemsWidget): Stack[] {
  const { game } = session;
  if (grid.of === undefined)
    return (grid.items ?? []).map(({ item, count }) => plainStack(game, item, count));
  const contents = session.contents(grid.of);
  if (!contents) return [];
  const { items, uniqueItems } = contents;
  const stacks = [...items].map(([item, count]) =>
    plainStack(game, item, count - uniqueItems.filter((unique) => unique.item === item).length),
  );
  const singles = uniqueItems.map((unique) => {
    const plain = plainStack(game, unique.item, 1);
    return { ...plain, key: `unique ${unique.id}`, label: ownName(unique) ?? plain.label, unique: unique.id };
  });
  return [...stacks.filter(({ count }) => count > 0), ...singles].sort((a, b) => a.item - b.item);
}
