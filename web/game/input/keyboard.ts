/** The keyboard, which is enough to play with by itself. */

import { isDialogOpen, isTypedIn } from "../dom.ts";
import { inputOfKey } from "./actions.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Intents } from "./intents.ts";
import { bindings } from "./keys.ts";

export function listenToKeyboard(dispatcher: Dispatcher, intents: Intents): void {
  /** The key that opens a dialog closes it too. The dialog names that action in `data-action`. */
  function pressOverDialog(event: KeyboardEvent): void {
    const isForControl = ["Enter", "Space", "Tab"].includes(event.code);
    if (event.repeat || event.defaultPrevented || isForControl) return;
    for (const { id } of bindings.actionsOn(inputOfKey(event))) {
      const dialog = document.querySelector<HTMLDialogElement>(
        `dialog[open][data-action="${CSS.escape(id)}"]`,
      );
      if (!dialog) continue;
      event.preventDefault();
      dialog.close();
      intents.resume();
    }
  }

  // A key that closes a dialog on its way here was that dialog's.
  let wasDialogOpen = false;
  addEventListener("keydown", () => (wasDialogOpen = isDialogOpen()), { capture: true });
  addEventListener("keydown", (event) => {
    // The focus stays in a dialog that has closed until the next frame is drawn.
    const focused = event.target as Element;
    const target = focused.closest("dialog:not([open])") ? document.body : focused;
    // macOS reports no key's release while Command is down.
    if (event.key === "Meta") dispatcher.letGo();
    if (isTypedIn(target) || event.ctrlKey || event.metaKey || event.altKey) return;
    // A dialog's keys come from outside it once the element with the focus has gone.
    if (wasDialogOpen || isDialogOpen()) return pressOverDialog(event);
    if (target.closest("button") && event.code === "Enter") return;
    const input = inputOfKey(event);
    if (input !== "Escape" && bindings.actionsOn(input).length === 0) return;
    event.preventDefault();
    if (event.repeat) return;
    if (input === "Escape") intents.openMenu();
    else dispatcher.press(input, event.code);
  });
  addEventListener("keyup", ({ code }) => dispatcher.release(code), { capture: true });
  // A key that is released elsewhere would otherwise stay held for ever.
  addEventListener("blur", () => dispatcher.letGo());
  addEventListener(
    "focusin",
    ({ target }) => (target as Element).closest("input, dialog") && dispatcher.letGo(),
  );
}
