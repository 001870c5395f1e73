/** The keyboard, which is enough to play with by itself. Keys go by position, so any layout works. */

import { isDialogOpen } from "../dom.ts";
import type { Deed, Intents } from "./intents.ts";

const SLOT_KEYS = [..."1234567890"].map((digit) => `Digit${digit}`).concat("Minus", "Equal");
const DEED_KEYS: Partial<Record<string, Deed>> = { KeyQ: "strike", KeyE: "place" };
const HELD_KEYS = /^(Key[WASDRFC]|Arrow.*|Page(Up|Down)|Shift.*|Space)$/;
const TURN_RADIANS_PER_MS = 0.0022;

export function listenToKeyboard(intents: Intents): void {
  const held = new Set<string>();
  const axis = (more: string[], less: string[]) =>
    Number(more.some((code) => held.has(code))) - Number(less.some((code) => held.has(code)));
  const commands: Partial<Record<string, () => void>> = {
    Enter: () => intents.openChat(""),
    KeyT: () => intents.openChat(""),
    KeyV: intents.switchView,
    KeyI: intents.switchDetails,
    KeyG: intents.switchFlight,
    KeyZ: intents.openZones,
    KeyX: intents.use,
    KeyB: intents.openOrders,
    KeyH: intents.chooseOther,
    KeyM: intents.switchMap,
    Escape: intents.openMenu,
  };

  function steer(): void {
    const run = held.has("ShiftLeft") || held.has("ShiftRight");
    const right = axis(["KeyD"], ["KeyA"]) || (intents.isRiding() ? axis(["ArrowRight"], ["ArrowLeft"]) : 0);
    intents.walk(axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]), right, run);
    intents.jump(held.has("Space"));
    intents.sink(held.has("KeyC"));
  }

  function letGo(): void {
    held.clear();
    steer();
    intents.hold(undefined);
  }

  /** Says whether the key means anything to the game. */
  function press({ code, key, repeat }: KeyboardEvent): boolean {
    // R looks up unless there is something to reload.
    if (code === "KeyR" && (repeat ? !held.has(code) : intents.reload())) return true;
    if (HELD_KEYS.test(code)) {
      held.add(code);
      steer();
      return true;
    }
    const [deed, slot] = [DEED_KEYS[code], SLOT_KEYS.indexOf(code)];
    let command = key === "/" ? () => intents.openChat("/") : commands[code];
    if (deed) command = () => intents.hold(deed);
    if (slot >= 0) command ??= () => intents.choose(slot);
    if (!repeat) command?.();
    return command !== undefined;
  }

  addEventListener("keydown", (event) => {
    const target = event.target as Element;
    const isForPage = target.closest("input, dialog") || (target.closest("button") && event.code === "Enter");
    // macOS reports no key's release while Command is down.
    if (event.key === "Meta") letGo();
    // A dialog's keys come from outside it once the element with the focus has gone.
    if (isForPage || isDialogOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (press(event)) event.preventDefault();
  });
  addEventListener("keyup", ({ code }) => {
    if (held.delete(code)) steer();
    if (DEED_KEYS[code]) intents.hold(undefined);
  });
  // A key that is released elsewhere would otherwise stay held for ever.
  addEventListener("blur", letGo);
  addEventListener("focusin", ({ target }) => (target as Element).closest("input, dialog") && letGo());

  let turnedAt = performance.now();
  setInterval(() => {
    const now = performance.now();
    const angle = Math.min(now - turnedAt, 100) * TURN_RADIANS_PER_MS;
    turnedAt = now;
    const [right, up] = [
      intents.isRiding() ? 0 : axis(["ArrowRight"], ["ArrowLeft"]),
      axis(["KeyR", "PageUp"], ["KeyF", "PageDown"]),
    ];
    if (right || up) intents.turn(right * angle, up * angle * 0.6);
  }, 8);
}
