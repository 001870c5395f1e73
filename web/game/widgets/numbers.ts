/** Reads a number that a player has typed. */

export interface NumberRule {
  isWhole: boolean;
  min?: number;
  max?: number;
}

/** Undefined if the text is no number, or breaks the rule. */
export function readNumber(text: string, { isWhole, min, max }: NumberRule): number | undefined {
  const digits = text.trim();
  // Many phones' number pads have only a decimal comma. In "1,000" it may not be one.
  const pattern = isWhole ? /^[-+]?\d+$/ : /^[-+]?(\d+\.?\d*|\.\d+|\d*,(?!\d{3}$)\d+)$/;
  if (!pattern.test(digits)) return undefined;
  const number = Number(digits.replace(",", "."));
  const fits = number >= (min ?? -Infinity) && number <= (max ?? Infinity);
  return fits && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : undefined;
}

/** Such as "a whole number from 1 to 10". */
export function describeNumber({ isWhole, min, max }: NumberRule): string {
  const noun = isWhole ? "a whole number" : "a number";
  if (min !== undefined && max !== undefined) return `${noun} from ${min} to ${max}`;
  if (min !== undefined) return `${noun} of at least ${min}`;
  return max === undefined ? noun : `${noun} of at most ${max}`;
}
