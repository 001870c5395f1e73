/** A time limit that does not take a busy page for a slow network. */

/** The limit runs out in this many waits, and however long the page is held up, that uses only one of them. */
const WAITS = 3;

/** Undefined if the work fails or takes too long. In the second case its signal aborts. */
export function within<Result>(
  limitMs: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const late = new AbortController();
  let timer: ReturnType<typeof setTimeout>;
  return new Promise<Result | undefined>((resolve) => {
    const wait = (left: number) => {
      if (left > 0) return void (timer = setTimeout(wait, limitMs / WAITS, left - 1));
      late.abort();
      resolve(undefined);
    };
    wait(WAITS);
    work(late.signal).then(resolve, () => resolve(undefined));
  }).finally(() => clearTimeout(timer));
}
