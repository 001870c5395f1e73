/** The messages that a game wants offered to players, with their arguments and bindings. */

import type { Schemas } from "../api/http.js";
import type { ArtFile } from "./art.js";
import type { Presentation } from "./presentation.js";

/**
 * `item` takes an item's or block's name, `player` and `entity` an entity's id, `cell` an `{ x, y, z }`, and `choice`
 * one of its options.
 */
export type ArgumentType =
  "text" | "number" | "integer" | "boolean" | "choice" | "item" | "player" | "entity" | "cell";

export interface CommandArgument {
  readonly name: string;
  readonly label: string;
  readonly type: ArgumentType;
  readonly optional: boolean;
  readonly min: number | undefined;
  /** Of a text, in characters. */
  readonly max: number | undefined;
  readonly options: readonly string[];
}

/** Sent as `session.send(name, { [argument's name]: value })`. */
export interface Command {
  readonly name: string;
  readonly label: string;
  /** A `KeyboardEvent.code`. */
  readonly key: string | undefined;
  readonly mouse: "middle" | "back" | "forward" | undefined;
  /** Whether it has a touch button. */
  readonly touch: boolean;
  readonly icon: ArtFile | undefined;
  readonly arguments: readonly CommandArgument[];
}

export function commandOf(command: Schemas["Command"], presentation: Presentation): Command {
  return {
    name: command.name,
    label: command.label,
    key: command.key ?? undefined,
    mouse: command.mouse ?? undefined,
    touch: command.touch ?? false,
    icon: presentation.file(command.icon),
    arguments: (command.arguments ?? []).map(({ name, label, type, optional, min, max, options }) => ({
      name,
      label,
      type,
      optional: optional ?? false,
      min: min ?? undefined,
      max: max ?? undefined,
      options: options ?? [],
    })),
  };
}
