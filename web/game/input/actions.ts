/** Everything that a key or a mouse button can be bound to, and what is bound to it at first. */

import type { Command } from "@hexshard/sdk";

/**
 * A `KeyboardEvent.code`, with "Shift" for either Shift key; "Mouse0" to "Mouse4", by `MouseEvent.button`;
 * or "WheelUp" or "WheelDown".
 */
export type Input = string;

export type Group = "Moving" | "Acting" | "Hotbar" | "Screens" | "This game";

export interface Action {
  readonly id: string;
  readonly label: string;
  readonly group: Group;
  readonly defaults: readonly Input[];
  /** If it is one of the game's own. */
  readonly command?: Command;
}

export const SLOT_COUNT = 12;

const SLOT_KEYS = [..."1234567890"].map((digit) => `Digit${digit}`).concat("Minus", "Equal");
const COMMAND_BUTTONS = { middle: "Mouse1", back: "Mouse3", forward: "Mouse4" };

const STOCK = {
  forward: ["Moving", "Walk or drive forward", "KeyW", "ArrowUp"],
  back: ["Moving", "Walk or drive back", "KeyS", "ArrowDown"],
  left: ["Moving", "Step or steer left", "KeyA"],
  right: ["Moving", "Step or steer right", "KeyD"],
  run: ["Moving", "Run", "Shift"],
  jump: ["Moving", "Jump, go up or brake", "Space"],
  sink: ["Moving", "Crouch or go down", "KeyC"],
  fly: ["Moving", "Fly or land", "KeyG"],
  turnLeft: ["Moving", "Look left", "ArrowLeft"],
  turnRight: ["Moving", "Look right", "ArrowRight"],
  lookUp: ["Moving", "Look up", "KeyR", "PageUp"],
  lookDown: ["Moving", "Look down", "KeyF", "PageDown"],
  strike: ["Acting", "Dig, hit or fire", "Mouse0", "KeyQ"],
  place: ["Acting", "Place, or an item's other use", "Mouse2", "KeyE"],
  use: ["Acting", "Use, open or get out", "KeyX"],
  reload: ["Acting", "Reload", "KeyR", "Mouse1"],
  pick: ["Acting", "Hold the block ahead", "Mouse1"],
  other: ["Acting", "Hold another item", "KeyH"],
  nextSlot: ["Hotbar", "Next slot", "WheelDown"],
  previousSlot: ["Hotbar", "Previous slot", "WheelUp"],
  inventory: ["Screens", "Inventory", "KeyN"],
  chat: ["Screens", "Chat", "Enter", "KeyT"],
  chatCommand: ["Screens", "Type a command", "Slash"],
  orders: ["Screens", "The game's commands", "KeyB"],
  focusHud: ["Screens", "Free the mouse for the HUD", "KeyU"],
  map: ["Screens", "Large map", "KeyM"],
  view: ["Screens", "First or third person", "KeyV"],
  details: ["Screens", "Connection info", "KeyI"],
  zones: ["Screens", "Zones and wallet", "KeyZ"],
  scores: ["Screens", "Leaderboards", "KeyL"],
  help: ["Screens", "Help", "F1"],
  menu: ["Screens", "Menu"],
} satisfies Record<string, [Group, string, ...Input[]]>;

export type StockId = keyof typeof STOCK;

export const slotAction = (slot: number) => `slot${slot + 1}`;
export const commandAction = ({ name }: Command) => `command:${name}`;

/** Counting from 0, if the action picks a slot of the hotbar. */
export function slotOf({ id }: Action): number | undefined {
  const number = /^slot(\d+)$/.exec(id)?.[1];
  return number === undefined ? undefined : Number(number) - 1;
}

/** Reloading applies only while a magazine is held, so at other times its keys can do one of these. */
export function mayShare(one: string, other: string): boolean {
  const pair = [one, other];
  return pair.includes("reload") && (pair.includes("lookUp") || pair.includes("pick"));
}

function inputOfCode(code: string): Input {
  return code.startsWith("Shift") ? "Shift" : code;
}

/** Keys go by position, so any layout works. The slash alone goes by what it types. */
export function inputOfKey({ code, key }: KeyboardEvent): Input {
  return key === "/" ? "Slash" : inputOfCode(code);
}

/** The game's commands come first, and so take precedence. */
export function actionsOf(commands: readonly Command[]): Action[] {
  const own = commands.map((command): Action => {
    const { label, key, mouse } = command;
    const defaults = [...(key ? [inputOfCode(key)] : []), ...(mouse ? [COMMAND_BUTTONS[mouse]] : [])];
    return { id: commandAction(command), label, group: "This game", defaults, command };
  });
  const stock = Object.entries(STOCK).map(([id, [group, label, ...defaults]]) => ({
    id,
    label,
    group,
    defaults,
  }));
  const slots = SLOT_KEYS.map((key, slot): Action => ({
    id: slotAction(slot),
    label: `Slot ${slot + 1}`,
    group: "Hotbar",
    defaults: [key],
  }));
  return [...own, ...stock, ...slots];
}
