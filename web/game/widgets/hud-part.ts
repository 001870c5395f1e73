/** A part of the HUD, in the container of its anchor. */

import type { HudWidget, Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import { toast } from "../hud/messages.ts";
import type { Panel, Receiver } from "./panel.ts";
import { mountPanel } from "./widget.tsx";

export class HudPart {
  readonly panel: Panel;
  private readonly element = make("section", "game-part w-column");
  private isPointing = false;

  constructor(session: Session, receiver: Receiver, resumed: () => void) {
    const { element } = this;
    // The server's refusals become toasts anyway.
    this.panel = mountPanel(session, element, receiver, { mistaken: (text) => toast(text, "warning") });
    element.addEventListener("keydown", (event) => {
      this.isPointing = false;
      // While a control has the focus, keys are its own and not the game's.
      event.stopPropagation();
      if (event.key !== "Escape") return;
      this.blur();
      resumed();
    });
    // After a click or a tap the keys must steer again, unless there is something to type or to choose.
    element.addEventListener("pointerdown", () => (this.isPointing = true));
    for (const type of ["pointerup", "click"]) {
      element.addEventListener(type, () => {
        if (this.isPointing && !document.activeElement?.matches("select, [type=text]")) this.blur();
      });
    }
    element.addEventListener("change", ({ target }) => {
      if (this.isPointing && target instanceof HTMLSelectElement) this.blur();
    });
  }

  show(widget: HudWidget): void {
    const { element } = this;
    // A later server may know more anchors.
    const container = document.getElementById(`hud-${widget.anchor.replace("_", "-")}`) ?? byId("hud-top");
    if (element.parentElement !== container) container.append(element);
    element.classList.toggle("w-plate", widget.plate);
    this.panel.show(widget);
  }

  remove(): void {
    this.element.remove();
    this.panel.clear();
  }

  private blur(): void {
    this.element.querySelector<HTMLElement>(":focus")?.blur();
  }
}
