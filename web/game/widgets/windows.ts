/** The pile of windows that scripts show: which is on top, who has the mouse, and the way past them to the menu. */

import type { Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";
import { explainError } from "../explain.ts";
import type { Receiver } from "./panel.ts";
import { GameWindow } from "./window.ts";

interface Entry {
  window: GameWindow;
  /** Settles once the server has either removed the window or kept it. */
  close(): Promise<void>;
  /** It is off the screen meanwhile, so that a slow or lost server holds nobody up. */
  isClosing: boolean;
}

export class Windows {
  /** Oldest first. */
  private pile: Entry[] = [];
  private hasTakenMouse = false;

  constructor(
    private readonly session: Session,
    private readonly resumed: () => void,
  ) {
    // Browsers let a page refuse a dialog's `cancel` only now and then, so the key itself is taken.
    addEventListener("keydown", (event) => this.press(event), { capture: true });
    document.addEventListener("close", () => this.arrange(), { capture: true });
    // A window that the same frame shows is open by then.
    session.on("notice", (text) => setTimeout(() => this.top?.window.tell(text)));
  }

  /** It opens at the next `arrange`. */
  add(receiver: Receiver, close: () => Promise<void>): GameWindow {
    const exits = { close: () => void this.close(entry), openMenu: () => this.openMenu() };
    const window = new GameWindow(this.session, receiver, exits);
    const entry = { window, close, isClosing: false };
    this.pile.push(entry);
    return window;
  }

  /** Opens the windows, or gives the mouse back if the last has gone. They wait while another dialog is open. */
  arrange(): void {
    this.pile = this.pile.filter(({ window }) => window.dialog.isConnected);
    const isOurs = (dialog: Element) => this.pile.some(({ window }) => window.dialog === dialog);
    if (this.session.status.state === "closed") return;
    if (![...document.querySelectorAll("dialog[open]")].every(isOurs)) return;
    const wanted = this.pile.filter(({ isClosing }) => !isClosing);
    for (const { window } of wanted) window.open();
    if (wanted.length === 0 && this.hasTakenMouse) this.resumed();
    this.hasTakenMouse = wanted.length > 0;
  }

  private get top(): Entry | undefined {
    return this.pile.filter(({ window }) => window.dialog.open).at(-1);
  }

  private press(event: KeyboardEvent): void {
    const top = event.key === "Escape" && !event.isComposing ? this.top : undefined;
    if (!top) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) top.window.escape();
  }

  /** The windows come back when the menu closes. */
  private openMenu(): void {
    for (const { window } of [...this.pile].reverse()) window.stepAside();
    byId("open-menu").click();
  }

  private async close(entry: Entry): Promise<void> {
    entry.isClosing = true;
    entry.window.stepAside();
    this.arrange();
    await entry.close().catch((error) => entry.window.complain(explainError(error)));
    entry.isClosing = false;
    // If the game has kept it, it comes back on top.
    this.pile = [...this.pile.filter((other) => other !== entry), entry];
    this.arrange();
  }
}
