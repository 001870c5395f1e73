import type { Command, CommandArgument } from "@hexshard/sdk";
import { expect, test } from "vitest";
import { FACTION, NEARBY, WORLD } from "./channels.ts";
import { listCommands, parseLine } from "./commands.ts";

const brick = { id: 9, name: "brick", label: "Red brick", colour: 0, stack: undefined, weight: 0 };
const singles = [
  { id: 1, name: "Mark 2", isHeld: false },
  { id: 2, name: "sword", isHeld: false },
  { id: 3, name: "sword", isHeld: true },
];
const players = [
  { id: 7, name: "Red" },
  { id: 8, name: "Red Fox" },
];

function command(
  name: string,
  ...list: (Partial<CommandArgument> & Pick<CommandArgument, "name" | "type">)[]
): Command {
  const unbound = { key: undefined, mouse: undefined, touch: false, icon: undefined };
  const plain = { optional: false, min: undefined, max: undefined, options: [] };
  const filled = list.map((argument) => ({ ...plain, label: `The ${argument.name}`, ...argument }));
  return { name, label: `Do ${name}`, ...unbound, arguments: filled };
}

const commands = [
  command("enlist"),
  command(
    "pay",
    { name: "to", type: "player" },
    { name: "amount", type: "integer", min: 1, max: 100 },
    { name: "note", type: "text", max: 12, optional: true },
  ),
  command(
    "brew",
    { name: "sort", type: "choice", options: ["tea", "tea leaves"] },
    { name: "hot", type: "boolean" },
    { name: "litres", type: "number", optional: true },
  ),
  command("paint", { name: "at", type: "cell" }, { name: "with", type: "item" }),
  command("sign", { name: "title", type: "text" }, { name: "body", type: "text" }),
  command("inspect", { name: "what", type: "entity" }),
];
const groups = [
  { id: "c1", name: "Night" },
  { id: "c2", name: "Night Watch" },
  { id: "c3", name: "Twins" },
  { id: "c4", name: "twins" },
];
const vocabulary = { players, items: [brick], singles, commands, groups };
const parse = (line: string) => parseLine(line, vocabulary);

test.each([
  ["hello /w there", { do: "say", text: "hello /w there" }],
  ["/w Owl over here", { do: "whisper", name: "Owl", text: "over here" }],
  ["/W red fox hi", { do: "whisper", name: "Red Fox", text: "hi" }],
  ['/w "Far Owl" hi', { do: "whisper", name: "Far Owl", text: "hi" }],
  ["/give Red Fox Brick 12", { do: "give", name: "Red Fox", kind: brick, count: 12 }],
  ["/give Red brick", { do: "give", name: "Red", kind: brick, count: 1 }],
  ["/give Red mark 2", { do: "giveUnique", name: "Red", single: singles[0] }],
  ["/give Red sword", { do: "giveUnique", name: "Red", single: singles[2] }],
  ["/group 0", { do: "group", group: 0 }],
  ["/enlist", { do: "send", name: "enlist", text: undefined }],
  ['/Enlist the "red" side', { do: "send", name: "enlist", text: 'the "red" side' }],
  ["/help", { do: "help" }],
  ["/stuck", { do: "rescue" }],
  ["/World war is over", { do: "speak", channel: WORLD, text: "war is over" }],
  ["/f to arms", { do: "speak", channel: FACTION, text: "to arms" }],
  ["/say", { do: "switch", channel: NEARBY }],
  ["/g night watch at dawn", { do: "speak", channel: groups[1], text: "at dawn" }],
  ['/g "Night" watch out', { do: "speak", channel: groups[0], text: "watch out" }],
  ["/g Night", { do: "switch", channel: groups[0] }],
  ["/block Far Owl", { do: "block", name: "Far Owl" }],
  ['/unblock "Far Owl"', { do: "unblock", name: "Far Owl" }],
])("%s is understood", (line, command) => {
  expect(parse(line)).toEqual(command);
});

test.each([
  ["/w Owl", "/w NAME TEXT"],
  ["/give Red", "/give NAME ITEM"],
  ["/give Red brick 0", "/give NAME ITEM"],
  ["/give Red brick -1", "/give NAME ITEM"],
  ["/give Red brick 1.5", "/give NAME ITEM"],
  ["/give Red cheese", "no item called cheese"],
  ["/group 4294967296", "/group NUMBER"],
  ["/g", "/g GROUP TEXT"],
  ["/g Day hello", "no chat group called Day"],
  ["/g twins hello", "Several of your chat groups"],
  ["/block", "/block NAME"],
  ["/dance", "no command /dance"],
])("%s sends nothing and says why", (line, hint) => {
  expect(parse(line)).toEqual({ do: "tell", lines: [expect.stringContaining(hint)] });
});

test.each([
  ["/pay Red 5", { to: 7, amount: 5 }],
  ["/pay red fox 5 for the hat", { to: 8, amount: 5, note: "for the hat" }],
  ['/pay "Red Fox" 5 "a hat"', { to: 8, amount: 5, note: "a hat" }],
  ['/pay “Red” 5 "a" or "b"', { to: 7, amount: 5, note: '"a" or "b"' }],
  ["/brew Tea Leaves no 0,5", { sort: "tea leaves", hot: false, litres: 0.5 }],
  ["/brew tea YES", { sort: "tea", hot: true }],
  ["/paint red brick", { with: "brick" }],
  ['/sign "Keep out" or else', { title: "Keep out", body: "or else" }],
  ["/inspect", {}],
  ["/pay", undefined],
])("the arguments of %s are read by their types", (line, typed) => {
  const command = commands.find(({ name }) => line.startsWith(`/${name}`));
  expect(parse(line)).toEqual({ do: "order", command, typed });
});

test.each([
  ["/pay Owl 5", "Nobody called Owl is in sight.", "/pay TO AMOUNT [NOTE]"],
  ["/pay Red", "The amount is missing.", "/pay TO AMOUNT [NOTE]"],
  ["/pay Red 101", "The amount must be a whole number from 1 to 100.", "/pay TO AMOUNT [NOTE]"],
  ["/pay Red 0x10", "The amount must be a whole number from 1 to 100.", "/pay TO AMOUNT [NOTE]"],
  ["/pay Red 1 for the red hat", "The note may have 12 characters at most.", "/pay TO AMOUNT [NOTE]"],
  ["/brew ale yes", "The sort must be one of: tea, tea leaves.", "/brew tea|tea leaves yes|no [LITRES]"],
  ["/brew tea warm", "The hot must be yes or no.", "/brew tea|tea leaves yes|no [LITRES]"],
  ["/brew tea no 1,000", "The litres must be a number.", "/brew tea|tea leaves yes|no [LITRES]"],
  ["/paint cheese", "There is no item called cheese.", "/paint WITH"],
  ["/inspect it", "That is too many words: it", "/inspect"],
])("%s is answered with the mistake and the usage", (line, mistake, usage) => {
  expect(parse(line)).toEqual({ do: "tell", lines: [mistake, `Usage: ${usage}`] });
});

test.each(["stuck", "say", "world", "faction", "f", "g", "groups", "block", "unblock", "scores"])(
  "a game's own /%s comes before the page's, and is listed once",
  (name) => {
    const own = [command(name)];
    expect(parseLine(`/${name} x`, { ...vocabulary, commands: own })).toEqual({
      do: "send",
      name,
      text: "x",
    });
    expect(listCommands(own).filter(({ usage }) => usage.split(" ")[0] === `/${name}`)).toEqual([
      { usage: `/${name}`, meaning: `Do ${name}` },
    ]);
  },
);
