/** The recent values of a property that is drawn smoothly, such as a pitch. It is sent only when it changes. */

const MAX_SAMPLES = 16;

export class Series<Value> {
  #samples: { at: number; value: Value }[];
  #heardAt = -Infinity;

  constructor(
    first: Value,
    private readonly mix: (from: Value, to: Value, share: number) => Value,
  ) {
    this.#samples = [{ at: -Infinity, value: first }];
  }

  /**
   * The change goes on from what is shown at `drawnAt`, the time that is being drawn. It lasts at least as long as the
   * wait for it did, up to `longestMs`, so that changes at any steady rate join up.
   */
  add(value: Value, at: number, drawnAt: number, longestMs: number): void {
    const end = Math.max(at, drawnAt + Math.min(at - this.#heardAt, longestMs));
    const ahead = this.#samples.filter((sample) => sample.at > drawnAt && sample.at < end);
    const shown = { at: drawnAt, value: this.valueAt(drawnAt) };
    this.#samples = [shown, ...ahead.slice(-MAX_SAMPLES), { at: Math.max(end, drawnAt), value }];
    this.#heardAt = at;
  }

  valueAt(time: number): Value {
    const index = this.#samples.findLastIndex((sample) => sample.at <= time);
    const from = this.#samples[Math.max(index, 0)];
    const to = this.#samples.at(index + 1) ?? from;
    return to === from ? from.value : this.mix(from.value, to.value, (time - from.at) / (to.at - from.at));
  }
}
