import { expect, test } from "vitest";
import { parseLine } from "./commands.ts";

const brick = { id: 9, name: "brick", colour: 0, stack: undefined, weight: 0 };
const singles = [
  { id: 1, name: "Mark 2", isHeld: false },
  { id: 2, name: "sword", isHeld: false },
  { id: 3, name: "sword", isHeld: true },
];
const unbound = { key: undefined, mouse: undefined, touch: false, icon: undefined };
const commands = [{ name: "enlist", label: "Join a faction", ...unbound, arguments: [] }];
const parse = (line: string) =>
  parseLine(line, { names: ["Red", "Red Fox"], items: [brick], singles, commands });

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
  ["/help", { do: "tell", lines: expect.arrayContaining(["/enlist: Join a faction"]) }],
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
  ["/dance", "no command /dance"],
])("%s sends nothing and says why", (line, hint) => {
  expect(parse(line)).toEqual({ do: "tell", lines: [expect.stringContaining(hint)] });
});
