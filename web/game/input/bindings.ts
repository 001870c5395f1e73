/** Which inputs do what: the player's own choices first, then the game's commands' keys, then the stock ones. */

import type { Command } from "@hexshard/sdk";
import { type Action, actionsOf, type Input, mayShare } from "./actions.ts";

/** By action, for those that the player has changed. */
export type Chosen = Record<string, readonly Input[]>;

function readChosen(stored: unknown): Map<string, readonly Input[]> {
  const isInputs = (list: unknown) => Array.isArray(list) && list.every((input) => typeof input === "string");
  return new Map(Object.entries(Object(stored) as Chosen).filter(([, inputs]) => isInputs(inputs)));
}

export class Bindings {
  private readonly chosen: Map<string, readonly Input[]>;
  private readonly listeners = new Set<() => void>();
  private listed = actionsOf([]);
  private inputs = new Map<string, Input[]>();

  /** `stored` is what `save` was last given, or anything else. */
  constructor(
    stored: unknown,
    private readonly save: (chosen: Chosen) => void,
  ) {
    this.chosen = readChosen(stored);
    this.resolve();
  }

  get actions(): readonly Action[] {
    return this.listed;
  }

  inputsOf(id: string): readonly Input[] {
    return this.inputs.get(id) ?? [];
  }

  actionsOn(input: Input): Action[] {
    return this.listed.filter(({ id }) => this.inputsOf(id).includes(input));
  }

  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  useCommands(commands: readonly Command[]): void {
    this.listed = actionsOf(commands);
    this.resolve();
  }

  /** Adds an input to an action, in place of `old` if that is given. Returns the actions that lost it. */
  bind(id: string, input: Input, old?: Input): Action[] {
    const losers = this.actionsOn(input).filter((other) => other.id !== id && !mayShare(other.id, id));
    for (const loser of losers) {
      const chosen = this.chosen.get(loser.id);
      if (chosen)
        this.chosen.set(
          loser.id,
          chosen.filter((one) => one !== input),
        );
    }
    const inputs = this.inputsOf(id).map((one) => (one === old ? input : one));
    this.chosen.set(id, [...new Set([...inputs, input])]);
    this.commit();
    return losers;
  }

  unbind(id: string, input: Input): void {
    this.chosen.set(
      id,
      this.inputsOf(id).filter((one) => one !== input),
    );
    this.commit();
  }

  reset(): void {
    this.chosen.clear();
    this.commit();
  }

  private commit(): void {
    this.save(Object.fromEntries(this.chosen));
    this.resolve();
  }

  private resolve(): void {
    const changed = this.listed.filter(({ id }) => this.chosen.has(id));
    const unchanged = this.listed.filter(({ id }) => !this.chosen.has(id));
    this.inputs = new Map();
    for (const { id, defaults } of [...changed, ...unchanged]) {
      const isFree = (input: Input) => this.actionsOn(input).every((holder) => mayShare(holder.id, id));
      this.inputs.set(id, (this.chosen.get(id) ?? defaults).filter(isFree));
    }
    for (const listener of this.listeners) listener();
  }
}
