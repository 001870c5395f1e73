/** The moment at which the player first stands on terrain. A game's art waits for it, so as not to delay it. */

let announce: () => void;

export const standing = new Promise<void>((resolve) => (announce = resolve));

export function announceStanding(): void {
  announce();
}
