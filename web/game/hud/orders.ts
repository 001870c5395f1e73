/** The game's own commands, as a menu of buttons. */

import type { Game, Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import type { Gaze } from "../scene/gaze.ts";

export class Orders {
  private readonly dialog = byId<HTMLDialogElement>("orders");

  constructor(
    private readonly session: Session,
    private readonly onResume: () => void,
    readonly gaze?: Gaze,
  ) {
    byId("close-orders").addEventListener("click", () => this.close());
    this.dialog.addEventListener("keydown", ({ code, repeat }) => code === "KeyB" && !repeat && this.close());
    session.on("game", () => this.refresh());
    this.refresh();
  }

  open(): void {
    if (this.session.game.commands.length === 0 || document.querySelector("dialog[open]")) return;
    this.dialog.showModal();
    document.exitPointerLock?.();
  }

  /** Sends a command. `typed` holds the arguments that were given in the chat. */
  run(command: Game["commands"][number], typed?: Record<string, unknown>): void {
    void this.session.send(command.name, typed);
  }

  private close(): void {
    this.dialog.close();
    this.onResume();
  }

  private refresh(): void {
    const { name, commands } = this.session.game;
    byId("open-orders").hidden = commands.length === 0;
    byId("orders-name").textContent = byId("orders-title").textContent = name;
    const buttons = commands.map((command) => {
      const { name, label } = command;
      const hint = Object.assign(make("small", "", `/${name}`), { ariaHidden: "true" });
      const button = make("button", "plain", label, hint);
      button.addEventListener("click", () => {
        this.run(command);
        this.close();
      });
      return button;
    });
    byId("orders-list").replaceChildren(...buttons);
  }
}
