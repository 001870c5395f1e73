/** Asks before another player takes a guest's place in this browser. */

import { byId, make } from "../dom.ts";

export function askToLeaveGuest(name: string): Promise<boolean> {
  const [agree, cancel] = [make("button", "primary", "Switch player"), make("button", "plain", "Cancel")];
  const dialog = make(
    "dialog",
    "card",
    make("h2", "", "Play as someone else?"),
    make(
      "p",
      "",
      make("bdi", "", name),
      " has no password, so only this browser can reach that guest and what they own. You can switch back on this" +
        " screen. To keep them for good, cancel and create an account.",
    ),
    agree,
    cancel,
  );
  dialog.ariaLabel = "Play as someone else?";
  cancel.autofocus = true;
  agree.addEventListener("click", () => dialog.close("agreed"));
  cancel.addEventListener("click", () => dialog.close());
  byId("entry").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "agreed");
    });
  });
}
