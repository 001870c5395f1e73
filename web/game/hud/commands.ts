/** Reads a chat line as speech or as a command. */

import type { Game, ItemType, Session } from "@hexshard/sdk";
import { labelOf, ownName, solidBlocks } from "../kinds.ts";
import { type Arguments, playersAround } from "../widgets/command-arguments.ts";
import { type Choices, findItem, readArguments, splitName, usageOf } from "../widgets/command-line.ts";
import { FACTION, type NamedChannel, NEARBY, WORLD } from "./channels.ts";

export type Command =
  /** In the channel that is chosen. */
  | { do: "say"; text: string }
  | { do: "speak"; channel: NamedChannel; text: string }
  | { do: "switch"; channel: NamedChannel }
  | { do: "block" | "unblock"; name: string }
  | { do: "page"; page: "groups" | "scores" }
  | { do: "whisper"; name: string; text: string }
  | { do: "give"; name: string; kind: ItemType; count: number }
  | { do: "giveUnique"; name: string; single: Single }
  | { do: "group"; group: number }
  /** One of the game's own, with the rest of the line if there is any. */
  | { do: "send"; name: string; text: string | undefined }
  /** One of the game's own that declares arguments, with those that were typed. */
  | { do: "order"; command: Game["commands"][number]; typed: Arguments | undefined }
  | { do: "help" }
  | { do: "rescue" }
  /** What was wrong with the line. Only the player sees it. */
  | { do: "tell"; lines: string[] };

/** An item that has data of its own. */
export interface Single {
  id: number;
  name: string;
  isHeld: boolean;
}

export interface Vocabulary extends Choices {
  /** What can be carried. */
  items: readonly (ItemType & { label: string })[];
  /** In the bag. */
  singles: readonly Single[];
  commands: Game["commands"];
  groups: readonly NamedChannel[];
}

const USAGE = {
  w: '/w NAME TEXT whispers to a player anywhere. Put a name with spaces in "quotes".',
  give: "/give NAME ITEM [COUNT] hands blocks or other items to a player near you. An item with a name of its own goes by that.",
  group: "/group NUMBER crosses borders together with those who pick the same number. 0 leaves.",
  g: "/g GROUP TEXT speaks to one of your chat groups. /groups lists them.",
};
/** Any of these names may be taken by a command of the game's, which then comes first. */
const YIELDING = [
  { names: ["say", "s"], takes: "[TEXT]", meaning: "Speak to those nearby" },
  { names: ["world"], takes: "[TEXT]", meaning: "Speak to everyone in this world" },
  { names: ["faction", "f"], takes: "[TEXT]", meaning: "Speak to your faction" },
  { names: ["g"], takes: "GROUP [TEXT]", meaning: "Speak to one of your chat groups" },
  { names: ["groups"], takes: "", meaning: "Make, join and leave chat groups" },
  { names: ["block"], takes: "NAME", meaning: "Hear nothing more from a player" },
  { names: ["unblock"], takes: "NAME", meaning: "Hear them again" },
  { names: ["scores"], takes: "", meaning: "This world's leaderboards" },
  { names: ["stuck"], takes: "", meaning: "Go back to a spawn point" },
] as const;
const LARGEST = 2 ** 32 - 1;

export function vocabularyOf(session: Session, groups: Vocabulary["groups"]): Vocabulary {
  const { game } = session;
  return {
    players: playersAround(session),
    items: [...solidBlocks(game), ...game.items].map((item) => ({
      ...item,
      label: labelOf(game, item),
    })),
    singles: session.uniqueItems().map((unique) => ({
      id: unique.id,
      name: ownName(unique) ?? game.item(unique.item)?.name ?? "",
      isHeld: unique.id === session.held()?.unique,
    })),
    commands: game.commands,
    groups,
  };
}

/** Every chat command, for the help screen. */
export function listCommands(commands: Game["commands"]): { usage: string; meaning: string }[] {
  return [
    ...commands.map((command) => ({ usage: usageOf(command), meaning: command.label })),
    { usage: "/w NAME TEXT", meaning: "Whisper to a player anywhere" },
    { usage: "/give NAME ITEM [COUNT]", meaning: "Hand items to a player near you" },
    { usage: "/group NUMBER", meaning: "Cross borders with those who pick the same number. 0 leaves" },
    ...YIELDING.flatMap(({ names, takes, meaning }) => {
      const free = names.find((name) => !ownCommand(commands, name));
      return free ? [{ usage: `/${free} ${takes}`.trim(), meaning }] : [];
    }),
  ];
}

function ownCommand(commands: Game["commands"], word: string): Game["commands"][number] | undefined {
  return commands.find(({ name }) => name.toLowerCase() === word.toLowerCase());
}

const tell = (...lines: string[]): Command => ({ do: "tell", lines });

function wholeNumber(text: string): number | undefined {
  return /^\d+$/.test(text) && Number(text) <= LARGEST ? Number(text) : undefined;
}

function parseGive(name: string, rest: string, { items: kinds, singles }: Vocabulary): Command {
  const named = singles.filter((single) => single.name.toLowerCase() === rest.toLowerCase());
  const single = named.find(({ isHeld }) => isHeld) ?? named.at(0);
  if (single?.name) return { do: "giveUnique", name, single };
  const [, block, amount = "1"] = /^(.*?)(?:\s+([-\d]\S*))?$/.exec(rest) ?? [];
  const count = wholeNumber(amount);
  if (!block || !count) return tell(USAGE.give);
  const kind = findItem(kinds, block);
  if (kind) return { do: "give", name, kind, count };
  return tell(`There is no item called ${block}.`);
}

function parseOwn(command: Game["commands"][number], words: string, choices: Choices): Command {
  if (command.arguments.length === 0) return { do: "send", name: command.name, text: words || undefined };
  const read = readArguments(command, words, choices);
  if ("typed" in read) return { do: "order", command, typed: read.typed };
  // The bare name asks for the form.
  return words
    ? tell(read.mistake, `Usage: ${usageOf(command)}`)
    : { do: "order", command, typed: undefined };
}

/** With no text, the channel is chosen for the lines to come. */
function inChannel(channel: NamedChannel, text: string): Command {
  return text ? { do: "speak", channel, text } : { do: "switch", channel };
}

function parseGroupLine(words: string, groups: Vocabulary["groups"]): Command {
  const [wanted, text] = splitName(
    words,
    groups.map(({ name }) => name),
  );
  if (!wanted) return tell(USAGE.g);
  const named = groups.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (named.length > 1)
    return tell(`Several of your chat groups are called ${wanted}. Choose one beside the chat line.`);
  return named.length > 0
    ? inChannel(named[0], text)
    : tell(`You are in no chat group called ${wanted}. /groups lists yours.`);
}

function parseYielding(word: string, words: string, { groups }: Vocabulary): Command {
  const known = YIELDING.find(({ names }) => names.some((name) => name === word.toLowerCase()))?.names[0];
  switch (known) {
    case "say":
      return inChannel(NEARBY, words);
    case "world":
      return inChannel(WORLD, words);
    case "faction":
      return inChannel(FACTION, words);
    case "g":
      return parseGroupLine(words, groups);
    case "groups":
    case "scores":
      return { do: "page", page: known };
    case "block":
    case "unblock": {
      const name = words.replace(/^["“](.*)["”]$/, "$1");
      return name ? { do: known, name } : tell(`Usage: /${known} NAME`);
    }
    case "stuck":
      return { do: "rescue" };
    case undefined:
      return tell(`There is no command /${word}. Type /help for the list.`);
  }
}

export function parseLine(line: string, vocabulary: Vocabulary): Command {
  const { players, commands } = vocabulary;
  const [, word, words] = /^\/(\S*)\s*(.*)$/.exec(line) ?? [];
  if (word === undefined) return { do: "say", text: line };
  const [name, rest] = splitName(
    words,
    players.map(({ name }) => name),
  );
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
      return { do: "help" };
    default: {
      const own = ownCommand(commands, word);
      return own ? parseOwn(own, words, vocabulary) : parseYielding(word, words, vocabulary);
    }
  }
}
