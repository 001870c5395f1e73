import { expect, test } from "vitest";
import { parseLine } from "./commands.ts";

const brick = { id: 9, name: "brick", colour: 0, solid: true };
const parse = (line: string) => parseLine(line, ["Red", "Red Fox"], [brick]);

test.each([
  ["hello /w there", { do: "say", text: "hello /w there" }],
  ["/w Owl over here", { do: "whisper", name: "Owl", text: "over here" }],
  ["/W red fox hi", { do: "whisper", name: "Red Fox", text: "hi" }],
  ['/w "Far Owl" hi', { do: "whisper", name: "Far Owl", text: "hi" }],
  ["/give Red Fox Brick 12", { do: "give", name: "Red Fox", kind: brick, count: 12 }],
  ["/give Red brick", { do: "give", name: "Red", kind: brick, count: 1 }],
  ["/group 0", { do: "group", group: 0 }],
])("%s is understood", (line, command) => {
  expect(parse(line)).toEqual(command);
});

test.each([
  ["/w Owl", "/w NAME TEXT"],
  ["/give Red", "/give NAME BLOCK"],
  ["/give Red brick 0", "/give NAME BLOCK"],
  ["/give Red brick -1", "/give NAME BLOCK"],
  ["/give Red brick 1.5", "/give NAME BLOCK"],
  ["/give Red cheese", "no block called cheese"],
  ["/group 4294967296", "/group NUMBER"],
  ["/dance", "no command /dance"],
])("%s sends nothing and says why", (line, hint) => {
  expect(parse(line)).toEqual({ do: "tell", lines: [expect.stringContaining(hint)] });
});
