/** What a player has typed, ticked and picked in one window or HUD part. */

import type { ItemsWidget, Widget } from "@hexshard/sdk";
import { describeNumber, readNumber } from "./numbers.ts";

export type Input = Extract<Widget, { type: "field" | "checkbox" | "choice" | "list" | "items" }>;
export type Values = Record<string, string | number | boolean>;
/** As its control holds it, so a number is still text. */
export type Entry = string | boolean | undefined;

export interface Mistake {
  input: Input;
  message: string;
}

function isInput(widget: Widget): widget is Input & { name: string } {
  const types: string[] = ["field", "checkbox", "choice", "list", "items"];
  return types.includes(widget.type) && "name" in widget && widget.name !== undefined;
}

function givenIn(input: Input): Entry {
  if (input.type === "items") return undefined;
  return input.type === "field" ? String(input.value ?? "") : input.value;
}

export class Inputs {
  private inputs = new Map<string, { input: Input; entry: Entry }>();

  /** `isOnOffer` says whether a grid still shows an item of that name. */
  constructor(private readonly isOnOffer: (grid: ItemsWidget, item: string) => boolean) {}

  /** Takes the widgets of a new Show. An entry stays unless the game has changed that input's value. */
  update(widgets: readonly Widget[]): void {
    const entries = widgets.filter(isInput).map((input) => {
      const old = this.inputs.get(input.name);
      const isKept = old?.input.type === input.type && givenIn(old.input) === givenIn(input);
      return [input.name, { input, entry: isKept ? old.entry : givenIn(input) }] as const;
    });
    this.inputs = new Map(entries);
  }

  /** A pick that is no longer on offer counts for nothing. */
  get(name: string): Entry {
    const { input, entry } = this.inputs.get(name) ?? {};
    if (input?.type === "items") return this.isOnOffer(input, String(entry)) ? entry : undefined;
    if (input?.type !== "choice" && input?.type !== "list") return entry;
    const options: readonly { value: string; disabled?: boolean }[] = input.options;
    return options.some(({ value, disabled }) => value === entry && !disabled) ? entry : undefined;
  }

  set(name: string, entry: Entry): void {
    const held = this.inputs.get(name);
    if (held) held.entry = entry;
  }

  /** Returns what empties the fields that have `clears`, but for any that are typed in meanwhile. */
  prepareClearing(): () => void {
    const fields = [...this.inputs].filter(([, { input }]) => input.type === "field" && input.clears);
    const sent = fields.map(([name, { entry }]) => ({ name, entry }));
    return () => {
      for (const { name, entry } of sent) if (this.get(name) === entry) this.set(name, "");
    };
  }

  /** The values for an answer, or the first field that cannot give one. */
  read(): { values: Values } | { mistake: Mistake } {
    const values: [string, Values[string]][] = [];
    for (const [name, { input }] of this.inputs) {
      const entry = this.get(name);
      if (entry === undefined) continue;
      if (input.type !== "field" || input.input === "text") {
        values.push([name, entry]);
      } else if (String(entry).trim()) {
        const rule = { isWhole: input.input === "integer", min: input.min, max: input.max };
        const number = readNumber(String(entry), rule);
        if (number === undefined) {
          return { mistake: { input, message: `${input.label ?? name} must be ${describeNumber(rule)}.` } };
        }
        values.push([name, number]);
      }
    }
    return { values: Object.fromEntries(values) };
  }
}
