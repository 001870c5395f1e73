/** The dialog that holds the inventory, the help, the keys and the like, one at a time. */

import { type ComponentChild, render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { byId } from "../dom.ts";
import type { StockId } from "../input/actions.ts";

export interface Sheet {
  title: string;
  content: ComponentChild;
  /** Its key closes the sheet. */
  action?: StockId;
  /** It is no larger than its content. */
  isSmall?: boolean;
}

/** Draws a component again whenever `subscribe` calls back. That returns a function that stops it. */
export function useChanges(subscribe: (changed: () => void) => () => void): void {
  const [, redraw] = useState(0);
  useLayoutEffect(() => subscribe(() => redraw((count) => count + 1)), []);
}

export class Screen {
  private readonly dialog = byId<HTMLDialogElement>("screen");

  constructor(resumed: () => void) {
    this.dialog.addEventListener("close", () => {
      // The event comes late, and the next sheet may be open by then.
      if (this.dialog.open) return;
      render(null, this.dialog);
      resumed();
    });
  }

  open({ title, content, action, isSmall = false }: Sheet): void {
    const { dialog } = this;
    if (byId<HTMLDialogElement>("ended").open) return;
    byId<HTMLDialogElement>("menu").close();
    dialog.ariaLabel = title;
    dialog.dataset.action = action ?? "";
    dialog.classList.toggle("small", isSmall);
    render(null, dialog);
    render(
      <>
        <header>
          <h2>{title}</h2>
          <button class="close" aria-label="Back to the game" onClick={() => this.close()}>
            ×
          </button>
        </header>
        {content}
      </>,
      dialog,
    );
    if (!dialog.open) dialog.showModal();
    // With the focus on what scrolls, the arrow keys read on.
    dialog.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
    document.exitPointerLock?.();
  }

  close(): void {
    this.dialog.close();
  }
}
