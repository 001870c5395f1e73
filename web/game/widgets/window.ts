/** A window: its title, its widgets, and a line for what the game says meanwhile. */

import type { Session, WindowWidget } from "@hexshard/sdk";
import { byId, make, showText } from "../dom.ts";
import { explainReconnect } from "../explain.ts";
import type { Panel, Receiver } from "./panel.ts";
import { mountPanel } from "./widget.tsx";

const NOTICE_MS = 8000;
const MOST_NOTICES = 2;

/** The ways out of a window. */
export interface Exits {
  close(): void;
  /** A game may open a window again as fast as it is closed, so even a closable one needs this. */
  openMenu?(): void;
}

function cornerButton(sign: string, name: string, onClick: () => void): HTMLElement {
  return Object.assign(make("button", "w-corner", sign), { ariaLabel: name, title: name, onclick: onClick });
}

export class GameWindow {
  readonly dialog = make("dialog", "game-window");
  readonly panel: Panel;
  private readonly title = make("h2", "");
  private readonly closeButton: HTMLElement;
  private readonly body = make("div", "w-body w-column");
  private readonly problem = make("p", "w-problem");
  private readonly connection = make("p", "w-problem");
  private readonly notices = make("div", "w-notices");
  /** What had the focus when the window stepped aside. */
  private focused: HTMLElement | null = null;
  private readonly stopListening: () => void;

  constructor(
    session: Session,
    receiver: Receiver,
    private readonly exits: Exits,
  ) {
    const { dialog, title, body, problem, connection, notices } = this;
    const complain = (text: string) => this.complain(text);
    const feedback = { sending: () => showText(problem, undefined), refused: complain, mistaken: complain };
    this.panel = mountPanel(session, body, receiver, feedback);
    title.dir = "auto";
    Object.assign(problem, { role: "alert", dir: "auto", hidden: true });
    Object.assign(connection, { role: "alert", hidden: true });
    notices.role = "status";
    body.tabIndex = -1;
    this.closeButton = cornerButton("×", "Close", exits.close);
    const menuButton = exits.openMenu ? [cornerButton("≡", "Menu", exits.openMenu)] : [];
    dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      this.escape();
    });
    const showStatus = () => {
      const { status } = session;
      showText(connection, status.state === "reconnecting" ? explainReconnect(status) : undefined);
    };
    showStatus();
    this.stopListening = session.on("status", showStatus);
    const header = make("header", "", title, ...menuButton, this.closeButton);
    dialog.append(header, body, make("footer", "", connection, problem, notices));
    byId("game").append(dialog);
  }

  show(widget: WindowWidget): void {
    const { title, closable, width } = widget;
    this.title.textContent = title ?? "";
    this.title.title = title ?? "";
    this.dialog.ariaLabel = title || this.panel.session.game.name;
    this.dialog.style.setProperty("--width", width === undefined ? null : `${width}px`);
    this.closeButton.hidden = !closable;
    this.panel.show(widget);
  }

  open(): void {
    if (this.dialog.open) return;
    this.dialog.showModal();
    document.exitPointerLock?.();
    // The key that opened the window may still be down, and must neither type in a field nor press a button.
    this.body.focus();
    this.focused?.focus({ preventScroll: true });
  }

  /** For Escape, and a phone's Back button. */
  escape(): void {
    if (this.closeButton.hidden) this.exits.openMenu?.();
    else this.exits.close();
  }

  /** Keeps all that was entered, for when it opens again. */
  stepAside(): void {
    if (!this.dialog.open) return;
    this.focused = this.dialog.querySelector(":focus");
    this.dialog.close();
    // It would take the keys until the next frame.
    this.focused?.blur();
  }

  remove(): void {
    this.dialog.close();
    this.dialog.remove();
    this.panel.clear();
    this.stopListening();
  }

  /** The window covers the chat and the toasts, so it shows notices itself. */
  tell(text: string): void {
    const line = Object.assign(make("p", "", text), { dir: "auto" });
    this.growFooter(() => this.notices.append(line));
    if (this.notices.children.length > MOST_NOTICES) this.notices.firstElementChild?.remove();
    setTimeout(() => line.remove(), NOTICE_MS);
  }

  /** It stays until the player next sends something. */
  complain(text: string): void {
    this.growFooter(() => showText(this.problem, text));
  }

  /** The footer takes its room from the body, and must not cut off the control that was just used. */
  private growFooter(grow: () => void): void {
    const control = this.body.querySelector(":focus");
    const { top, bottom } = this.body.getBoundingClientRect();
    const box = control?.getBoundingClientRect();
    grow();
    if (box && box.bottom > top && box.top < bottom) control?.scrollIntoView({ block: "nearest" });
  }
}
