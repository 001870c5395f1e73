/** The touch buttons of the game's commands. */

import type { Command, Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import { artImage } from "../items/icon.ts";

export function showTouchCommands(session: Session, run: (command: Command) => void): void {
  function button(command: Command): HTMLElement {
    const { label, icon } = command;
    const showLabel = () => Object.assign(made, { className: "", textContent: label });
    const made: HTMLElement = icon
      ? make("button", "pictured", artImage(icon, showLabel))
      : make("button", "", label);
    made.ariaLabel = label;
    made.addEventListener("click", () => run(command));
    return made;
  }

  function refresh(): void {
    byId("touch-commands").replaceChildren(...session.game.commands.filter(({ touch }) => touch).map(button));
  }

  session.on("game", refresh);
  refresh();
}
