import type { FieldWidget, ListWidget, RootWidget, Widget } from "@hexshard/sdk";
import { expect, test } from "vitest";
import { Inputs } from "./inputs.ts";
import { descendantsOf, keysOf } from "./tree.ts";

const field = (name: string, more?: Partial<FieldWidget>): FieldWidget => ({
  type: "field",
  name,
  input: "text",
  max_length: 200,
  ...more,
});
const list = (...values: string[]): ListWidget => ({
  type: "list",
  name: "pick",
  options: values.map((value) => ({ value, text: value })),
});
const hud = (...children: Widget[]): RootWidget => ({ type: "hud", anchor: "top", plate: false, children });

function shown(...widgets: Widget[]): Inputs {
  const inputs = new Inputs((_grid, item) => item === "coin");
  inputs.update(widgets);
  return inputs;
}

test("what was typed stays until the game changes that input's value", () => {
  const inputs = shown(field("name", { value: "Fox" }));
  inputs.set("name", "Foxg");
  inputs.update([field("other"), field("name", { value: "Fox", label: "Name" })]);
  expect(inputs.read()).toEqual({ values: { other: "", name: "Foxg" } });
  inputs.update([field("name", { value: "Owl" })]);
  expect(inputs.read()).toEqual({ values: { name: "Owl" } });
});

test("a field that clears is emptied by an accepted answer, unless it was typed in meanwhile", () => {
  const inputs = shown(field("kept"), field("sent", { clears: true }), field("next", { clears: true }));
  for (const name of ["kept", "sent", "next"]) inputs.set(name, "hello");
  const clear = inputs.prepareClearing();
  inputs.set("next", "and");
  clear();
  expect(inputs.read()).toEqual({ values: { kept: "hello", sent: "", next: "and" } });
});

test("a pick that is no longer on offer is not sent", () => {
  const grid: Widget = { type: "items", grid: 0, name: "item" };
  const inputs = shown(list("a", "b"), grid);
  inputs.set("pick", "b");
  inputs.set("item", "coin");
  expect(inputs.read()).toEqual({ values: { pick: "b", item: "coin" } });
  inputs.set("item", "gem");
  inputs.update([list("a"), grid]);
  expect(inputs.read()).toEqual({ values: {} });
});

test("a number field sends a number, nothing if it is empty, and no answer if it is wrong", () => {
  const age = field("age", { input: "integer", label: "Age", min: 0 });
  const inputs = shown(age, field("size", { input: "number", value: 0.5 }));
  expect(inputs.read()).toEqual({ values: { size: 0.5 } });
  inputs.set("age", " 12 ");
  expect(inputs.read()).toEqual({ values: { age: 12, size: 0.5 } });
  for (const wrong of ["-1", "1.5", "twelve", "1e3", "9".repeat(20)]) {
    inputs.set("age", wrong);
    expect(inputs.read()).toEqual({
      mistake: { input: age, message: "Age must be a whole number of at least 0." },
    });
  }
});

test("a control and its row keep their keys when other widgets come before them", () => {
  const row: Widget = { type: "row", children: [field("name")] };
  const later = { type: "carousel", children: "of a later server" } as unknown as Widget;
  const grown = hud({ type: "text", text: "New" }, later, { type: "button", text: "Go", action: "go" }, row);
  const keys = (root: RootWidget) => [row, ...descendantsOf(row)].map((widget) => keysOf(root).get(widget));
  expect(keys(grown)).toEqual(keys(hud(row)));
  expect(new Set(keysOf(grown).values()).size).toBe(3);
});
