/** The player's items, as the server tells of them. */

import type { Emit } from "../emitter.js";
import type { BagMessage, UniqueEntry } from "../wire/server.js";
import type { BagEvents, Magazine, UniqueItem } from "./types.js";

export function uniqueItemOf({ id, item, json }: UniqueEntry): UniqueItem {
  return { id, item, data: JSON.parse(json) };
}

export class Bag {
  #counts: ReadonlyMap<number, number> = new Map();
  #unique: readonly UniqueItem[] = [];
  #magazine: (Magazine & { at: number }) | undefined;
  /** As listeners last heard them. */
  #told = { counts: this.#counts, unique: this.#unique };

  constructor(private readonly emit: Emit<BagEvents>) {}

  get counts(): ReadonlyMap<number, number> {
    return this.#counts;
  }

  get unique(): readonly UniqueItem[] {
    return this.#unique;
  }

  magazineOf(item: number | undefined, now: number): Magazine | undefined {
    if (item === undefined || this.#magazine?.item !== item) return undefined;
    const { rounds, reloadMs, at } = this.#magazine;
    return { item, rounds, reloadMs: Math.max(reloadMs - (now - at), 0) };
  }

  /** Until the server tells of another bag. */
  clear(): void {
    [this.#counts, this.#unique, this.#magazine] = [new Map(), [], undefined];
  }

  apply(message: BagMessage, now: number): void {
    if (message.kind === "inventory") {
      this.#counts = new Map(message.items);
      if (this.#unique.length > 0) this.#unique = [];
    } else if (message.kind === "uniqueItems") {
      this.#unique = message.items.map(uniqueItemOf);
    } else {
      const { item, rounds, reloadMs } = message;
      this.#magazine = { item, rounds, reloadMs, at: now };
      this.emit("magazine", { item, rounds, reloadMs });
    }
  }

  /** Listeners hear only now, as an Inventory empties the list that the next message fills again. Says whether any changed. */
  endFrame(): boolean {
    const told = this.#told;
    this.#told = { counts: this.#counts, unique: this.#unique };
    if (told.counts !== this.#counts) this.emit("inventory", this.#counts);
    if (told.unique !== this.#unique) this.emit("uniqueItems", this.#unique);
    return told.counts !== this.#counts || told.unique !== this.#unique;
  }
}
