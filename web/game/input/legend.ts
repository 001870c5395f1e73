/** The controls, as the entry screen and the menu show them. */

import type { Session } from "@hexshard/sdk";
import { make } from "../dom.ts";
import { isUsable } from "../kinds.ts";

type Row = [keys: string[], deed: string];

const DESK: Row[] = [
  [["W", "A", "S", "D"], "Walk"],
  [["Mouse"], "Look"],
  [["Space"], "Jump"],
  [["Shift"], "Run"],
  [["Left click"], "Dig or hit"],
  [["Right click"], "Place"],
  [["1–9", "Wheel"], "Pick a block"],
  [["Enter"], "Chat"],
  [["X"], "Use, get out"],
  [["B"], "Game actions"],
  [["V"], "Third person"],
  [["M", "I"], "Map, info"],
  [["Z"], "Zones, wallet"],
  [["G", "C"], "Fly, sink"],
];

const TOUCH: Row[] = [
  [["Stick"], "Walk, run"],
  [["Drag"], "Look"],
  [["Hit"], "Dig or fight"],
  [["Place"], "Build"],
  [["Jump"], "Jump"],
  [["Blocks"], "Tap to pick"],
];

/** Those that only some games have a use for. */
function extras(session: Session): { desk: Row[]; touch: Row[] } {
  const { blocks, items } = session.game;
  const { crouchSpeed, swimSpeed } = session.mechanics().modes;
  const all: [isUsed: boolean, desk: Row, touch: Row][] = [
    [items.some(isUsable), [["Left click"], "Fire, use item"], [["Fire"], "Use the item"]],
    [items.some(isUsable), [["Right click"], "Its other use"], [["Alt"], "Its other use"]],
    [items.some(({ weapon }) => weapon?.magazine), [["R"], "Reload"], [["Reload"], "Reload"]],
    [!items.every(isUsable), [["H"], "Hold other items"], [["Items"], "Tap to hold"]],
    [
      blocks.some(({ digging }) => digging.time > 0),
      [["Hold click"], "Dig hard blocks"],
      [["Hold Hit"], "Dig on"],
    ],
    [blocks.some(({ shape }) => shape === "door"), [["X"], "Open, shut"], [["Open"], "Doors"]],
    [crouchSpeed > 0, [["C"], "Crouch"], [["Crouch"], "On or off"]],
    [swimSpeed > 0, [["Space", "C"], "Swim up, dive"], [["Jump", "Down"], "Swim"]],
    [
      blocks.some(({ nature }) => nature === "climbable"),
      [["Space", "C"], "Climb up, down"],
      [["Jump", "Down"], "Climb"],
    ],
  ];
  const used = all.filter(([isUsed]) => isUsed);
  return { desk: used.map((row) => row[1]), touch: used.map((row) => row[2]) };
}

/** With a session, its game's controls too. */
export function listControls(into: HTMLElement, session?: Session): void {
  const { desk = [], touch = [] } = session ? extras(session) : {};
  const list = (className: string, rows: Row[]) => {
    const row = ([keys, deed]: Row) =>
      make("li", "", make("span", "", ...keys.map((key) => make("kbd", "", key))), deed);
    return make("ul", className, ...rows.map(row));
  };
  into.replaceChildren(list("desk-only", [...DESK, ...desk]), list("touch-only", [...TOUCH, ...touch]));
}

/** A laptop with a touch screen gets the touch controls once it is touched. */
export function detectTouch(): void {
  const useTouch = () => document.body.classList.add("touch");
  if (matchMedia("(pointer: coarse)").matches) useTouch();
  addEventListener("touchstart", useTouch, { once: true, passive: true });
}
