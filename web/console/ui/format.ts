/** Numbers and times as an operator reads them. */

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, signDisplay: "negative" });
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function whole(value: number): string {
  return WHOLE.format(value);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${whole(count)} ${count === 1 ? one : many}`;
}

export function milliseconds(ms: number): string {
  return ms >= 1000 ? `${ROUGH.format(ms / 1000)} s` : `${ROUGH.format(Math.round(ms * 100) / 100)} ms`;
}

export function byteRate(bytes: number): string {
  if (bytes >= 1e6) return `${ROUGH.format(bytes / 1e6)} MB/s`;
  return bytes >= 1e3 ? `${ROUGH.format(bytes / 1e3)} kB/s` : `${whole(bytes)} B/s`;
}

export function distance(metres: number): string {
  return metres >= 1000 ? `${ROUGH.format(metres / 1000)} km` : `${whole(metres)} m`;
}

/** The time since `at`, in its largest unit. */
export function age(at: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(at)) / 1000);
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)} h` : counted(Math.floor(seconds / 86_400), "day");
}

export function moment(at: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}
