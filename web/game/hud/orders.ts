/** The game's own commands, as a menu of buttons, and the running of one. */

import type { Command, CommandArgument, Session } from "@hexshard/sdk";
import { byId, isDialogOpen, make } from "../dom.ts";
import { commandAction } from "../input/actions.ts";
import { followKeys, keyName } from "../input/keys.ts";
import type { Gaze } from "../scene/gaze.ts";
import { type Arguments, askedArguments, isAimed } from "../widgets/command-arguments.ts";
import { openCommandForm } from "../widgets/command-form.ts";
import { toast } from "./messages.ts";

export class Orders {
  private readonly dialog = byId<HTMLDialogElement>("orders");

  constructor(
    private readonly session: Session,
    private readonly onResume: () => void,
    private readonly gaze: Gaze,
  ) {
    byId("close-orders").addEventListener("click", () => this.close());
    session.on("game", () => this.refresh());
    followKeys(() => this.refresh());
  }

  open(): void {
    if (this.session.game.commands.length === 0 || isDialogOpen()) return;
    this.dialog.showModal();
    document.exitPointerLock?.();
  }

  /** Sends a command, or first asks for its arguments. `typed` holds those that were given in the chat. */
  run(command: Command, typed?: Arguments): void {
    const { session, onResume: resumed } = this;
    if (command.arguments.length === 0) return void session.send(command.name);
    const aimed: Arguments = {};
    const targets: string[] = [];
    for (const argument of command.arguments.filter(isAimed)) {
      const target = this.target(argument);
      if (target) {
        aimed[argument.name] = target.value;
        targets.push(`${argument.label}: ${target.text}`);
      } else if (!argument.optional) {
        const wanted = argument.type === "cell" ? "a block" : "someone or something";
        return toast(`${command.label}: aim at ${wanted} first.`, "warning");
      }
    }
    if (typed || askedArguments(command).length === 0)
      void session.send(command.name, { ...aimed, ...typed });
    else if (!isDialogOpen()) openCommandForm({ session, command, aimed, targets, resumed });
  }

  /** What is under the crosshair. */
  private target({ type }: CommandArgument): { value: Arguments[string]; text: string } | undefined {
    const { entity, block: hit } = this.gaze.sighted();
    if (type === "entity") {
      return entity && { value: entity.id, text: entity.name || (entity.type?.label ?? "") };
    }
    if (!hit) return undefined;
    const { x, y, z } = hit.cell;
    const { game } = this.session;
    const { label } = game.presentation.item(game.block(hit.block)?.name ?? "");
    return { value: { x, y, z }, text: `${label} at ${x}, ${y}, ${z}` };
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
      const key = keyName(commandAction(command));
      if (key) hint.prepend(make("kbd", "desk-only", key), " ");
      const button = make("button", "plain", label, hint);
      button.addEventListener("click", () => {
        this.dialog.close();
        // It would take the keys until the next frame.
        button.blur();
        this.run(command);
        if (!isDialogOpen()) this.onResume();
      });
      return button;
    });
    byId("orders-list").replaceChildren(...buttons);
  }
}
