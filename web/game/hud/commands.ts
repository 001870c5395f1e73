/** Reads a chat line as speech or as a command. */

import type { Game, ItemType, Session } from "@hexshard/sdk";
import { ownName, solidBlocks } from "../kinds.ts";

export type Command =
  | { do: "say"; text: string }
  | { do: "whisper"; name: string; text: string }
  | { do: "give"; name: string; kind: ItemType; count: number }
  | { do: "giveUnique"; name: string; single: Single }
  | { do: "group"; group: number }
  /** One of the game's own, with the rest of the line if there is any. */
  | { do: "send"; name: string; text: string | undefined }
  /** One of the game's own that declares arguments, with those that were typed. */
  | { do: "order"; command: Game["commands"][number]; typed: Record<string, unknown> | undefined }
  | { do: "help" }
  | { do: "rescue" }
  /** Only the player sees it: help, or what was wrong with the line. */
  | { do: "tell"; lines: string[] };

/** An item that has data of its own. */
export interface Single {
  id: number;
  name: string;
  isHeld: boolean;
}

export interface Vocabulary {
  /** Of the players in sight. */
  names: readonly string[];
  /** What can be carried. */
  items: readonly ItemType[];
  /** In the bag. */
  singles: readonly Single[];
  commands: Game["commands"];
}

const USAGE = {
  w: '/w NAME TEXT whispers to a player anywhere. Put a name with spaces in "quotes".',
  give: "/give NAME ITEM [COUNT] hands blocks or other items to a player near you. An item with a name of its own goes by that.",
  group: "/group NUMBER crosses borders together with those who pick the same number. 0 leaves.",
};
const LARGEST = 2 ** 32 - 1;

export function vocabularyOf(session: Session): Vocabulary {
  const { game } = session;
  return {
    names: [...session.entities.values()].filter(({ isPlayer }) => isPlayer).map(({ name }) => name),
    items: [...solidBlocks(game), ...game.items],
    singles: session.uniqueItems().map((unique) => ({
      id: unique.id,
      name: ownName(unique) ?? game.item(unique.item)?.name ?? "",
      isHeld: unique.id === session.held()?.unique,
    })),
    commands: game.commands,
  };
}

/** Every chat command, for the help screen. */
export function listCommands(commands: Game["commands"]): { usage: string; meaning: string }[] {
  return [
    ...commands.map(({ name, label }) => ({ usage: `/${name}`, meaning: label })),
    { usage: "/w NAME TEXT", meaning: "Whisper to a player anywhere" },
    { usage: "/give NAME ITEM [COUNT]", meaning: "Hand items to a player near you" },
    { usage: "/group NUMBER", meaning: "Cross borders with those who pick the same number. 0 leaves" },
  ];
}

const tell = (...lines: string[]): Command => ({ do: "tell", lines });

function wholeNumber(text: string): number | undefined {
  return /^\d+$/.test(text) && Number(text) <= LARGEST ? Number(text) : undefined;
}

/** Splits off a leading name: one in quotes, else the longest known one, else the first word. */
function splitName(text: string, known: readonly string[]): [name: string, rest: string] {
  const quoted = /^"([^"]+)"\s*(.*)$/.exec(text);
  if (quoted) return [quoted[1], quoted[2]];
  const fitting = known.filter((name) => text.toLowerCase().startsWith(`${name.toLowerCase()} `));
  const name = fitting.sort((a, b) => b.length - a.length).at(0) ?? text.split(/\s/)[0];
  return [name, text.slice(name.length).trim()];
}

function parseGive(name: string, rest: string, { items: kinds, singles }: Vocabulary): Command {
  const named = singles.filter((single) => single.name.toLowerCase() === rest.toLowerCase());
  const single = named.find(({ isHeld }) => isHeld) ?? named.at(0);
  if (single?.name) return { do: "giveUnique", name, single };
  const [, block, amount = "1"] = /^(.*?)(?:\s+([-\d]\S*))?$/.exec(rest) ?? [];
  const count = wholeNumber(amount);
  if (!block || !count) return tell(USAGE.give);
  const kind = kinds.find((kind) => kind.name.toLowerCase() === block.toLowerCase());
  if (kind) return { do: "give", name, kind, count };
  return tell(`There is no item called ${block}. Try ${kinds.map((kind) => kind.name).join(", ")}.`);
}

export function parseLine(line: string, vocabulary: Vocabulary): Command {
  const { names, commands } = vocabulary;
  const [, word, words] = /^\/(\S*)\s*(.*)$/.exec(line) ?? [];
  if (word === undefined) return { do: "say", text: line };
  const [name, rest] = splitName(words, names);
  switch (word.toLowerCase()) {
    case "w":
    case "whisper":
      return rest ? { do: "whisper", name, text: rest } : tell(USAGE.w);
    case "give":
      return parseGive(name, rest, vocabulary);
    case "group": {
      const group = wholeNumber(words);
      return group === undefined ? tell(USAGE.group) : { do: "group", group };
    }
    case "help":
      return tell(...Object.values(USAGE), ...commands.map(({ name, label }) => `/${name}: ${label}`));
    default: {
      const own = commands.find(({ name }) => name.toLowerCase() === word.toLowerCase());
      if (own) return { do: "send", name: own.name, text: words || undefined };
      return tell(`There is no command /${word}. Type /help for the list.`);
    }
  }
}
