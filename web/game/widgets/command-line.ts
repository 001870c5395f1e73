/** Reads a command's arguments from a chat line, by their types. */

import type { Command, CommandArgument } from "@hexshard/sdk";
import { type Arguments, askedArguments, longestText } from "./command-arguments.ts";
import { describeNumber, readNumber } from "./numbers.ts";

/** What the words may name. */
export interface Choices {
  players: readonly { id: number; name: string }[];
  items: readonly { name: string; label: string }[];
}

const YES = ["yes", "true", "on"];
const NO = ["no", "false", "off"];
/** A choice with more options goes by its name in a usage line. */
const MOST_OPTIONS_SHOWN = 4;
/** Phones type curly ones. */
const QUOTED = /^["“]([^"“”]*)["”](?:\s+(.*))?$/;

const isSame = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** Splits off a leading name: one in quotes, else the longest known one, else the first word. */
export function splitName(text: string, known: readonly string[]): [name: string, rest: string] {
  const quoted = QUOTED.exec(text);
  if (quoted) return [quoted[1], quoted[2] ?? ""];
  const fitting = known.filter((name) => isSame(`${text} `.slice(0, name.length + 1), `${name} `));
  const name = fitting.sort((a, b) => b.length - a.length).at(0) ?? text.split(/\s/)[0];
  return [name, text.slice(name.length).trim()];
}

/** By its name, or else by its label. */
export function findItem<Item extends Choices["items"][number]>(
  items: readonly Item[],
  word: string,
): Item | undefined {
  return items.find(({ name }) => isSame(name, word)) ?? items.find(({ label }) => isSame(label, word));
}

/** Such as `/pay TO AMOUNT [NOTE]`. */
export function usageOf(command: Command): string {
  const words = askedArguments(command).map(({ name, type, options, optional }) => {
    const listed = type === "choice" && options.length <= MOST_OPTIONS_SHOWN ? options : [name.toUpperCase()];
    const word = type === "boolean" ? "yes|no" : listed.join("|");
    return optional ? `[${word}]` : word;
  });
  return [`/${command.name}`, ...words].join(" ");
}

function namesFor({ type, options }: CommandArgument, { players, items }: Choices): readonly string[] {
  if (type === "player") return players.map(({ name }) => name);
  return type === "item" ? items.flatMap(({ name, label }) => [name, label]) : options;
}

/** The value, or undefined, and what to say if it is that. */
function readWord(
  argument: CommandArgument,
  word: string,
  { players, items }: Choices,
): { value: Arguments[string] | undefined; mistake: string } {
  const { label, type, min, max, options } = argument;
  switch (type) {
    case "number":
    case "integer": {
      const rule = { isWhole: type === "integer", min, max };
      return { value: readNumber(word, rule), mistake: `${label} must be ${describeNumber(rule)}.` };
    }
    case "boolean": {
      const said = word.toLowerCase();
      const value = [...YES, ...NO].includes(said) ? YES.includes(said) : undefined;
      return { value, mistake: `${label} must be yes or no.` };
    }
    case "choice": {
      const value = options.includes(word) ? word : options.find((option) => isSame(option, word));
      return { value, mistake: `${label} must be one of: ${options.join(", ")}.` };
    }
    case "item":
      return { value: findItem(items, word)?.name, mistake: `There is no item called ${word}.` };
    case "player": {
      const value = players.find(({ name }) => isSame(name, word))?.id;
      return { value, mistake: `Nobody called ${word} is in sight.` };
    }
    default: {
      const most = longestText(argument);
      const value = [...word].length <= most ? word : undefined;
      return { value, mistake: `${label} may have ${most} characters at most.` };
    }
  }
}

/** Arguments come in order. A last one of text takes the rest of the line. */
export function readArguments(
  command: Command,
  line: string,
  choices: Choices,
): { typed: Arguments } | { mistake: string } {
  const asked = askedArguments(command);
  const typed: Arguments = {};
  let rest = line.trim();
  for (const argument of asked) {
    if (!rest && argument.optional) continue;
    if (!rest) return { mistake: `${argument.label} is missing.` };
    let [word, after] = splitName(rest, namesFor(argument, choices));
    if (argument.type === "text" && argument === asked.at(-1) && after) [word, after] = [rest, ""];
    const { value, mistake } = readWord(argument, word, choices);
    if (value === undefined) return { mistake };
    typed[argument.name] = value;
    rest = after;
  }
  return rest ? { mistake: `That is too many words: ${rest}` } : { typed };
}
