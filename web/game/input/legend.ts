/** The first controls that a newcomer needs, for the entry screen. */

import { make } from "../dom.ts";
import type { StockId } from "./actions.ts";
import { followKeys, keyName, learnKeyNames } from "./keys.ts";

type Row = [keys: string[], meaning: string];

const DESK: [actions: StockId[], meaning: string][] = [
  [["forward", "left", "back", "right"], "Walk"],
  [["jump"], "Jump"],
  [["strike"], "Dig or hit"],
  [["place"], "Place"],
  [["use"], "Use"],
  [["inventory"], "Inventory"],
  [["chat"], "Chat"],
  [["help"], "All controls"],
];

const TOUCH: Row[] = [
  [["Stick"], "Walk, run"],
  [["Drag"], "Look"],
  [["Hit"], "Dig or fight"],
  [["Place"], "Build"],
  [["Hotbar"], "Tap to hold"],
  [["Menu"], "Help"],
];

function list(className: string, rows: Row[]): HTMLElement {
  const row = ([keys, meaning]: Row) =>
    make("li", "", make("span", "", ...keys.map((key) => make("kbd", "", key))), meaning);
  return make("ul", className, ...rows.map(row));
}

export function listControls(into: HTMLElement): void {
  learnKeyNames();
  followKeys(() => {
    const desk = DESK.map(([actions, meaning]): Row => [actions.flatMap((id) => keyName(id) ?? []), meaning]);
    into.replaceChildren(list("desk-only", desk), list("touch-only", TOUCH));
  });
}

/** A laptop with a touch screen gets the touch controls once it is touched. */
export function detectTouch(): void {
  const useTouch = () => document.body.classList.add("touch");
  if (matchMedia("(pointer: coarse)").matches) useTouch();
  addEventListener("touchstart", useTouch, { once: true, passive: true });
}
