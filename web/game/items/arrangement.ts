/** Which item lies in which slot of the hotbar. Items go by their `Choice`'s key. */

import { SLOT_COUNT } from "../input/actions.ts";

export interface StoredArrangement {
  slots: (string | null)[];
  seen: string[];
}

/** What the bag holds. */
export interface Stock {
  /** Those that the player has, in the order in which new ones get slots. */
  had: readonly string[];
  /** New ones that get a slot even if there are too few for all. */
  essential: readonly string[];
  /** Those that have run out. They keep their slots until no other is free. */
  spent: ReadonlySet<string>;
  /** Its slot is never given away, which would put another item in the player's hand. */
  held: string | undefined;
}

const textsIn = (list: unknown) =>
  (Array.isArray(list) ? list : []).map((entry) => (typeof entry === "string" ? entry : undefined));

export class Arrangement {
  private readonly slots: (string | undefined)[];
  /** What the player had at the last `follow`. One that they took off the hotbar is not new, and so stays off. */
  private seen: Set<string | undefined>;

  /** `stored` is an earlier one's `toJSON`, or anything else. */
  constructor(stored: unknown) {
    const { slots, seen } = Object(stored) as Partial<Record<keyof StoredArrangement, unknown>>;
    const keys = textsIn(slots);
    this.slots = Array.from({ length: SLOT_COUNT }, (_, slot) =>
      keys.indexOf(keys[slot]) === slot ? keys[slot] : undefined,
    );
    this.seen = new Set(textsIn(seen));
  }

  get keys(): readonly (string | undefined)[] {
    return this.slots;
  }

  /** Gives new items a slot. */
  follow({ had, essential, spent, held }: Stock): void {
    const isHad = new Set(had);
    const numbers = this.slots.map((_, slot) => slot);
    const isSpent = (slot: number) => spent.has(this.slots[slot] ?? "");
    const free = [
      ...numbers.filter((slot) => !isHad.has(this.slots[slot] ?? "") && !isSpent(slot)),
      ...numbers.filter((slot) => isSpent(slot) && this.slots[slot] !== held).reverse(),
    ];
    const fresh = had.filter((key) => !this.seen.has(key) && !this.slots.includes(key));
    const first = fresh.filter((key) => essential.includes(key));
    const lucky = new Set([...new Set([...first, ...fresh])].slice(0, free.length));
    fresh.filter((key) => lucky.has(key)).forEach((key, n) => (this.slots[free[n]] = key));
    this.seen = isHad;
  }

  /** What lay in the slot goes to the item's old one, or off the hotbar. */
  put(key: string, slot: number): void {
    const from = this.slots.indexOf(key);
    if (from >= 0) this.slots[from] = this.slots[slot];
    this.slots[slot] = key;
  }

  remove(key: string): void {
    const slot = this.slots.indexOf(key);
    if (slot >= 0) this.slots[slot] = undefined;
  }

  toJSON(): StoredArrangement {
    return {
      slots: this.slots.map((key) => key ?? null),
      seen: [...this.seen].filter((key) => key !== undefined),
    };
  }
}
