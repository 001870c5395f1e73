/** Checks of a caller's arguments. */

export const MAX_U16 = 2 ** 16 - 1;
export const MAX_U32 = 2 ** 32 - 1;

/** A value as an error message shows it, so that the text "7" is not taken for the number. */
export function shown(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

/** Says what is wrong, unless the value is a whole number in the range. */
export function outside(name: string, value: number, low: number, high: number): string | undefined {
  if (Number.isInteger(value) && value >= low && value <= high) return undefined;
  return `${name} is ${shown(value)}: give a whole number from ${low} to ${high}`;
}

export function checkWhole(name: string, value: number, high: number): void {
  const fault = outside(name, value, 0, high);
  if (fault) throw new RangeError(fault);
}

export function checkFinite(name: string, value: number): void {
  if (!Number.isFinite(value)) throw new RangeError(`${name} is ${shown(value)}: give a finite number`);
}
