/** Words for what a game has made of a player or a thing. */

import { type Character, cssColour, type Faction, type Game, type PropertyValue } from "@hexshard/sdk";
import { coloured, make } from "../dom.ts";
import { labelOf } from "../kinds.ts";

export function listItems(counts: ReadonlyMap<number, number>, game: Game): string {
  const named = [...counts].map(([id, count]) => {
    const item = game.item(id);
    return `${count} ${item ? labelOf(game, item) : `of item ${id}`}`;
  });
  return named.join(", ") || "nothing";
}

function inWords(value: PropertyValue, game: Game): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "object" ? listItems(value, game) : String(value);
}

export function fact(label: string, text: string): HTMLElement {
  return make("li", "fact", make("span", "", `${label}:`), " ", text);
}

/** A line for each property that has a label and a value. */
export function labelledFacts({ properties }: Character, game: Game): HTMLElement[] {
  return game.properties.flatMap(({ id, label }) => {
    const value = properties.get(id);
    return label === undefined || value === undefined ? [] : [fact(label, inWords(value, game))];
  });
}

export function factionBadge({ label, colour }: Faction): HTMLElement {
  return coloured(make("span", "faction", label), cssColour(colour));
}
