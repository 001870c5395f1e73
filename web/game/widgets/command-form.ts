/** The window that asks for a command's arguments. */

import {
  type Command,
  type CommandArgument,
  HexshardError,
  type ListOption,
  type Session,
  type Widget,
} from "@hexshard/sdk";
import { isDialogOpen } from "../dom.ts";
import { onOtherGame } from "../other-game.ts";
import { solidBlocks } from "../kinds.ts";
import { type Arguments, askedArguments, longestText, playersAround } from "./command-arguments.ts";
import type { Values } from "./inputs.ts";
import { describeNumber } from "./numbers.ts";
import { GameWindow } from "./window.ts";

const SEND = "send";
const NONE = { value: "", text: "None" };

/** Those in the bag come first. */
function itemOptions({ game, inventory }: Session): ListOption[] {
  const options = [...game.items, ...solidBlocks(game)].map(({ id, name }) => {
    const count = inventory.get(id);
    const detail = count ? `${count} in your bag` : undefined;
    return { value: name, text: game.presentation.item(name).label, item: id, detail };
  });
  return [...options.filter(({ detail }) => detail), ...options.filter(({ detail }) => !detail)];
}

function playerOptions(session: Session): ListOption[] {
  return playersAround(session).map(({ id, name }) => ({
    value: String(id),
    text: name,
    detail: id === session.player.id ? "you" : undefined,
  }));
}

function widgetFor(argument: CommandArgument, session: Session): Widget {
  const { name, type, optional, min, max } = argument;
  const label = optional && type !== "boolean" ? `${argument.label} (optional)` : argument.label;
  const offer = (options: ListOption[]) =>
    optional ? { options: [NONE, ...options], value: "" } : { options };
  const field = { type: "field", name, label, max_length: longestText(argument), action: SEND } as const;
  switch (type) {
    case "number":
    case "integer": {
      const placeholder = describeNumber({ isWhole: type === "integer", min, max });
      return { ...field, input: type, min, max, placeholder };
    }
    case "boolean":
      return { type: "checkbox", name, label, value: false };
    case "choice":
      return {
        type: "choice",
        name,
        label,
        ...offer(argument.options.map((text) => ({ value: text, text }))),
      };
    case "item":
      return { type: "list", name, label, ...offer(itemOptions(session)) };
    case "player":
      return { type: "list", name, label, ...offer(playerOptions(session)) };
    default:
      return { ...field, input: "text" };
  }
}

/** Throws if one that is needed is missing. */
function argumentsIn(values: Values, command: Command): Arguments {
  const entries = askedArguments(command).flatMap(({ name, label, type, optional }) => {
    const value = Object.hasOwn(values, name) ? values[name] : "";
    if (value !== "") return [[name, type === "player" ? Number(value) : value] as const];
    if (optional) return [];
    throw new HexshardError({ code: "bad_request", message: `${label} is missing` });
  });
  return Object.fromEntries(entries);
}

export interface FormParts {
  session: Session;
  command: Command;
  /** The arguments that were under the crosshair, and the same in words. */
  aimed: Arguments;
  targets: string[];
  /** The player is back at the controls. */
  resumed(): void;
}

/** It stays open until the command is accepted, so that a refusal costs no typing. */
export function openCommandForm({ session, command, aimed, targets, resumed }: FormParts): void {
  async function answer(_action: string, values: Values): Promise<void> {
    await session.send(command.name, { ...aimed, ...argumentsIn(values, command) });
    form.stepAside();
  }

  function draw(): void {
    const children: Widget[] = [
      ...targets.map((text) => ({ type: "text", text }) as const),
      ...askedArguments(command).map((argument) => widgetFor(argument, session)),
      { type: "button", text: command.label, action: SEND, image: command.icon?.path, primary: true },
    ];
    form.show({ type: "window", title: command.label, closable: true, width: 380, children });
  }

  const form = new GameWindow(session, { answer }, { close: () => form.stepAside() });
  const stops = [
    ...(["enter", "leave"] as const).map((event) => session.on(event, ({ isPlayer }) => isPlayer && draw())),
    // The command is the old game's.
    onOtherGame(session, () => form.stepAside()),
    session.on("notice", (text) => form.tell(text)),
  ];
  form.dialog.addEventListener("close", () => {
    for (const stop of stops) stop();
    form.remove();
    if (!isDialogOpen()) resumed();
  });
  draw();
  form.open();
  form.dialog.querySelector<HTMLElement>("[data-control]")?.focus();
}
