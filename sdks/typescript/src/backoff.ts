/** How long to wait before trying again. */

const FIRST_MS = 150;
const LONGEST_MS = 2000;

/** Doubles with each failure, and is spread so that clients who failed together do not return together. */
export function backoffMs(failures: number): number {
  return Math.min(FIRST_MS * 2 ** failures, LONGEST_MS) * (0.5 + Math.random() / 2);
}
