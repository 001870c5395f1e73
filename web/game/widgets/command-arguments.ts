/** What the chat line and the form for a command's arguments have in common. */

import type { Command, CommandArgument, Session, Vec3 } from "@hexshard/sdk";

/** By name, as `Session.send` carries them. */
export type Arguments = Record<string, string | number | boolean | Vec3>;

const LONGEST_TEXT = 200;

/** Such an argument is what lies under the crosshair, and is never asked for. */
export function isAimed({ type }: CommandArgument): boolean {
  return type === "entity" || type === "cell";
}

export function askedArguments(command: Command): CommandArgument[] {
  return command.arguments.filter((argument) => !isAimed(argument));
}

/** In characters. */
export function longestText({ max }: CommandArgument): number {
  return max ?? LONGEST_TEXT;
}

/** Those in sight by name, and last the player. */
export function playersAround({ entities, player }: Session): { id: number; name: string }[] {
  const others = [...entities.values()].filter(({ isPlayer }) => isPlayer);
  others.sort((a, b) => a.name.localeCompare(b.name));
  return [...others, player].map(({ id, name }) => ({ id, name }));
}
