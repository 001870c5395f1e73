/** The picture of an item or a block. */

import { cssColour, type Game } from "@hexshard/sdk";
import { coloured, make } from "../dom.ts";
import { sortOf } from "../kinds.ts";

/** A square whose side is the CSS variable `--icon`, by default 32 px. Screen readers skip it. */
export function itemIcon(game: Game, id: number): HTMLElement {
  const [block, item] = [game.block(id), game.item(id)];
  const shape = block?.shape ?? (item ? sortOf(item) : "parcel");
  const swatch = coloured(make("span", `icon ${shape}`), cssColour((block ?? item)?.colour ?? 0x888888));
  return Object.assign(make("span", "item-icon", swatch), { ariaHidden: "true" });
}
