/** The page's bindings, and the names of its keys. */

import { loadStored, saveStored } from "../preferences.ts";
import type { Input } from "./actions.ts";
import { Bindings } from "./bindings.ts";

const STORED_AS = "hexshard:keys";

const NAMES: Partial<Record<Input, string>> = {
  Mouse0: "Left click",
  Mouse1: "Middle click",
  Mouse2: "Right click",
  Mouse3: "Mouse back",
  Mouse4: "Mouse forward",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Backquote: "`",
  Backslash: "\\",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Equal: "=",
  Minus: "-",
  Period: ".",
  Quote: "'",
  Semicolon: ";",
  Slash: "/",
};
/** These have the same name in every layout. */
const FIXED_NAME = /^(Digit|Numpad|Space|Slash)/;

export const bindings = new Bindings(loadStored(STORED_AS), (chosen) => saveStored(STORED_AS, chosen));

/** What each key types in the player's layout, as far as that is known. */
const layout = new Map<Input, string>();
const nameListeners = new Set<() => void>();

export function inputName(input: Input): string {
  return (
    layout.get(input) ??
    NAMES[input] ??
    input.replace(/^(Key|Digit)/, "").replace(/(?<=[a-z])(?=[A-Z\d])/g, " ")
  );
}

/** Of the first input that is bound to an action. */
export function keyName(action: string): string | undefined {
  const input = bindings.inputsOf(action).at(0);
  return input && inputName(input);
}

/** Calls the listener now, and whenever a binding or a key's name changes. Returns a function that removes it. */
export function followKeys(listener: () => void): () => void {
  const stop = bindings.onChange(listener);
  nameListeners.add(listener);
  listener();
  return () => {
    stop();
    nameListeners.delete(listener);
  };
}

function learn(code: string, typed: string): void {
  const capital = typed.toUpperCase();
  const name = capital.length === 1 ? capital : typed;
  if (FIXED_NAME.test(code) || !/^\S$/u.test(typed) || name === inputName(code)) return;
  layout.set(code, name);
  for (const listener of nameListeners) listener();
}

/** Chromium tells the whole layout. Elsewhere a key's name is learnt when it is pressed in the game. */
export function learnKeyNames(): void {
  const { keyboard } = navigator as { keyboard?: { getLayoutMap?(): Promise<Map<string, string>> } };
  keyboard?.getLayoutMap?.().then(
    (map) => map.forEach((typed, code) => learn(code, typed)),
    // A frame may be forbidden to ask.
    () => undefined,
  );
  addEventListener(
    "keydown",
    ({ code, key, shiftKey, altKey, metaKey }) =>
      code && !shiftKey && !altKey && !metaKey && learn(code, key),
    { capture: true },
  );
}

/** Fills each `<kbd data-action>` of the page with its action's key. */
export function showKeyHints(): void {
  followKeys(() => {
    for (const hint of document.querySelectorAll<HTMLElement>("kbd[data-action]")) {
      hint.textContent = keyName(hint.dataset.action ?? "") ?? "";
    }
  });
}
