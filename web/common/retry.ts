/** Makes another try at a write take effect once. */

import { HexshardError } from "@hexshard/sdk";

/** These come with a 5xx status, and yet are known to have changed nothing. */
const REFUSALS = ["no_server", "zone_starting", "zone_draining"];

/** Whether a call that threw this may have taken effect all the same. */
export function isUnconfirmed(cause: unknown): boolean {
  if (!(cause instanceof HexshardError) || REFUSALS.includes(cause.code)) return false;
  return cause.code === "network" || cause.code === "bad_reply" || cause.status >= 500;
}

/** Whether the key had been spent on a different request, which shows that the earlier one took effect. */
export function wasOvertaken(cause: unknown): boolean {
  return cause instanceof HexshardError && cause.code === "key_reused";
}

export const OVERTAKEN =
  "Your earlier try went through after all, so this one was not carried out. Send it again only if you want both.";

const REPEATED = "This and your earlier try count as one.";

type KeyStore = Pick<Storage, "getItem" | "setItem" | "removeItem">;

function inMemory(): KeyStore {
  const keys = new Map<string, string>();
  return {
    getItem: (name) => keys.get(name) ?? null,
    setItem: (name, key) => keys.set(name, key),
    removeItem: (name) => keys.delete(name),
  };
}

/** It lasts as long as the tab, or until a reload where the browser forbids storage. */
const lasting = ((): KeyStore => {
  try {
    return sessionStorage;
  } catch {
    return inMemory();
  }
})();

/** A form's `Idempotency-Key`, which it keeps from a try until it knows what became of that. */
export class RetryKey {
  readonly #store: KeyStore;
  readonly #name: string;
  #lastSent: string | undefined;

  /**
   * `once` names a write that costs something each time, such as a payment. Its key outlives edits, the form and
   * a reload. Any other write only sets a state, and a key that lasted would swallow a later change back to it.
   */
  constructor(once?: string) {
    this.#store = once === undefined ? inMemory() : lasting;
    this.#name = `hexshard:retry-key:${location.pathname}:${once}`;
  }

  edited(): void {
    if (this.#store !== lasting) this.#store.removeItem(this.#name);
  }

  /** `write` passes on the headers, and may return a line that says what was done. */
  async send<Line extends string | undefined>(
    write: (headers: Record<string, string>) => Promise<Line>,
  ): Promise<Line | string> {
    const earlier = this.#store.getItem(this.#name);
    // `crypto.randomUUID` is missing on plain HTTP.
    const key = earlier ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    const forget = () => this.#store.getItem(this.#name) === key && this.#store.removeItem(this.#name);
    // Whoever fills in a form anew may mean a second payment, and must hear that there was only one.
    const isInherited = earlier !== null && earlier !== this.#lastSent;
    this.#store.setItem(this.#name, key);
    this.#lastSent = key;
    try {
      const line = await write({ "Idempotency-Key": key });
      forget();
      return line && isInherited ? `${line} ${REPEATED}` : line;
    } catch (cause) {
      // Any other refusal of this try says nothing of an earlier one.
      if (wasOvertaken(cause) || !(earlier || isUnconfirmed(cause))) forget();
      throw cause;
    }
  }
}
