/** Numbers and times as a player reads them. */

export function counted(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

export function credits(amount: number): string {
  return counted(amount, "credit");
}

export function moment(at: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** From `[x, y, z]`. A line breaks only at the comma. */
export function dimensions([width, height, depth]: readonly number[]): string {
  return [`${width} × ${depth} m`, `${height} m high`]
    .map((part) => part.replaceAll(" ", "\u00a0"))
    .join(", ");
}

export function fileSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
