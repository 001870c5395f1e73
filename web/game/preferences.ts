/** What the player has chosen in the menu, kept across visits. */

export type Graphics = "auto" | "high" | "low";

export interface Preferences {
  graphics: Graphics;
  lookSpeed: number;
  /** From 0 to 1, as is `music`, which it multiplies. */
  volume: number;
  music: number;
}

const KEY = "hexshard:preferences";

/** Undefined where the browser forbids storage; the game then remembers nothing. */
export function browserStorage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export function loadPreferences(): Preferences {
  const stored = new URLSearchParams(browserStorage()?.getItem(KEY) ?? "");
  const graphics = stored.get("graphics");
  const number = (name: string, usual: number) => {
    const value = parseFloat(stored.get(name) ?? "");
    return Number.isFinite(value) ? value : usual;
  };
  return {
    graphics: graphics === "high" || graphics === "low" ? graphics : "auto",
    lookSpeed: number("lookSpeed", 1),
    volume: number("volume", 0.5),
    music: number("music", 0.7),
  };
}

export function savePreferences(preferences: Preferences): void {
  const fields = Object.entries(preferences).map(([name, value]) => [name, String(value)]);
  browserStorage()?.setItem(KEY, new URLSearchParams(fields).toString());
}

/** What `saveStored` stored under a key. The player may have edited it, so it can be any JSON value. */
export function loadStored(key: string): unknown {
  try {
    return JSON.parse(browserStorage()?.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

export function saveStored(key: string, value: unknown): void {
  try {
    browserStorage()?.setItem(key, JSON.stringify(value));
  } catch {
    // With the storage full, the choice lasts for this visit.
  }
}
