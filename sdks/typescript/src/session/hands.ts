/** The item that the player holds, and what the next input does with it. */

import { checkWhole, MAX_U16, shown } from "../checks.js";
import { type Held, ITEM_ACTIONS, type ItemAction } from "../wire/client.js";

/** The player's view at one moment. A shot is judged by the view that it was aimed in, not by the next step's. */
export interface Glance {
  readonly at: number;
  /** These three are as in an input. */
  readonly seen: number;
  readonly yaw: number;
  readonly pitch: number;
}

export class Hands {
  #held: Held | undefined;
  #trigger: ItemAction | undefined;
  #once: ItemAction | undefined;
  #glance: Glance | undefined;

  get held(): Held | undefined {
    return this.#held;
  }

  hold(given: number | Held | undefined): void {
    const held = given === undefined ? undefined : checked(given);
    // It was meant for the item that is put away.
    if (!isSameHeld(held, this.#held)) this.#once = undefined;
    this.#held = held;
  }

  use(action: ItemAction, glance: Glance): void {
    checkAction(action);
    [this.#once, this.#glance] = [action, glance];
  }

  /** A tap between two inputs still counts. */
  setTrigger(action: ItemAction | undefined, glance: Glance): void {
    if (action !== undefined) checkAction(action);
    if (action && action !== this.#trigger && !this.#once) this.use(action, glance);
    this.#trigger = action;
  }

  aimed(glance: Glance): void {
    this.#glance = glance;
  }

  /** Puts a glance that no input has taken yet on another server's clock. */
  redate(seenAt: (time: number) => number): void {
    this.#glance &&= { ...this.#glance, seen: seenAt(this.#glance.at) };
  }

  /** For the next input. */
  take(): { held: Held | undefined; action: ItemAction | undefined; glance: Glance | undefined } {
    const action = this.#held && (this.#once ?? this.#trigger);
    const glance = action && this.#glance;
    this.#once = this.#glance = undefined;
    return { held: this.#held, action, glance };
  }
}

function isSameHeld(a: Held | undefined, b: Held | undefined): boolean {
  return a?.item === b?.item && a?.unique === b?.unique;
}

function checked(given: number | Held): Held {
  const { item, unique }: Held = typeof given === "object" && given !== null ? given : { item: given };
  checkWhole("item", item, MAX_U16);
  if (unique === undefined) return { item };
  checkWhole("unique", unique, Number.MAX_SAFE_INTEGER);
  return { item, unique };
}

function checkAction(action: ItemAction): void {
  if (ITEM_ACTIONS.includes(action)) return;
  throw new RangeError(`action is ${shown(action)}: give one of ${ITEM_ACTIONS.map(shown).join(", ")}`);
}
