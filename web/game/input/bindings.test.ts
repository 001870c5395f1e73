import type { Command } from "@hexshard/sdk";
import { expect, test } from "vitest";
import { Bindings, type Chosen } from "./bindings.ts";

function command(name: string, key?: string, mouse?: Command["mouse"]): Command {
  return { name, label: name, key, mouse, touch: false, icon: undefined, arguments: [] };
}

const fresh = (stored: unknown = null) => new Bindings(stored, () => undefined);
const idsOn = (bindings: Bindings, input: string) => bindings.actionsOn(input).map(({ id }) => id);

test("every action has all of its default keys, and only reloading shares any", () => {
  const bindings = fresh();
  for (const { id, defaults } of bindings.actions) expect(bindings.inputsOf(id)).toEqual(defaults);
  const inputs = new Set(bindings.actions.flatMap(({ defaults }) => defaults));
  expect([...inputs].filter((input) => idsOn(bindings, input).length > 1)).toEqual(["KeyR", "Mouse1"]);
});

test("a command takes a stock key, and gives it back when the game drops it", () => {
  const bindings = fresh();
  bindings.useCommands([
    command("roll", "KeyR", "back"),
    command("late", "KeyR"),
    command("dash", "ShiftLeft"),
  ]);
  expect(idsOn(bindings, "KeyR")).toEqual(["command:roll"]);
  expect(idsOn(bindings, "Mouse3")).toEqual(["command:roll"]);
  expect(idsOn(bindings, "Shift")).toEqual(["command:dash"]);
  expect(bindings.inputsOf("lookUp")).toEqual(["PageUp"]);
  bindings.useCommands([]);
  expect(idsOn(bindings, "KeyR")).toEqual(["lookUp", "reload"]);
});

test("the player's choice comes before a command's key, on the next visit too", () => {
  let saved: Chosen = {};
  const bindings = new Bindings(null, (chosen) => (saved = chosen));
  bindings.useCommands([command("pay", "KeyP")]);
  expect(bindings.bind("jump", "KeyP", "Space")).toMatchObject([{ id: "command:pay" }]);
  const later = fresh(JSON.parse(JSON.stringify(saved)));
  later.useCommands([command("pay", "KeyP")]);
  expect([later.inputsOf("jump"), later.inputsOf("command:pay")]).toEqual([["KeyP"], []]);
  later.reset();
  expect([later.inputsOf("jump"), later.inputsOf("command:pay")]).toEqual([["Space"], ["KeyP"]]);
});

test("the later of two choices has the key, and no action has one twice", () => {
  const bindings = fresh();
  bindings.bind("forward", "KeyO");
  bindings.bind("chat", "KeyO", "KeyT");
  bindings.bind("chat", "KeyO", "Enter");
  expect(bindings.inputsOf("forward")).toEqual(["KeyW", "ArrowUp"]);
  expect(bindings.inputsOf("chat")).toEqual(["KeyO"]);
  bindings.unbind("chat", "KeyO");
  expect(idsOn(bindings, "KeyO")).toEqual([]);
});

test.each([7, "keys", [1], { jump: "KeyJ" }, { jump: [null] }])(
  "stored nonsense is ignored: %j",
  (stored) => {
    expect(fresh(stored).inputsOf("jump")).toEqual(["Space"]);
  },
);
