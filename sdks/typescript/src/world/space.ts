/** Points, cells and chunks in the world's one coordinate system. Y is up. */

export interface Vec3 {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export const CHUNK_SIDE = 32;
export const CHUNK_CELLS = CHUNK_SIDE ** 3;
/** Space ends this many metres from the origin. */
export const LIMIT_M = 100_000_000;

/** A player's box, in metres. It stands on the player's position. */
export const BODY = { halfWidth: 0.3, height: 1.8, eyeHeight: 1.62 } as const;

/** The chunk that holds a cell, or a point in metres. */
export function chunkOf(point: Vec3): Vec3 {
  return { x: Math.floor(point.x) >> 5, y: Math.floor(point.y) >> 5, z: Math.floor(point.z) >> 5 };
}

/** A cell's place among its chunk's blocks. */
export function cellIndex(cell: Vec3): number {
  return ((cell.y & 31) << 10) | ((cell.z & 31) << 5) | (cell.x & 31);
}

export function cellAt(chunk: Vec3, index: number): Vec3 {
  return {
    x: chunk.x * CHUNK_SIDE + (index & 31),
    y: chunk.y * CHUNK_SIDE + (index >> 10),
    z: chunk.z * CHUNK_SIDE + ((index >> 5) & 31),
  };
}

/** A chunk's position as a key for a `Map`. */
export function chunkKey(chunk: Vec3): string {
  return `${chunk.x},${chunk.y},${chunk.z}`;
}

/** Integer division that rounds towards zero, and never gives -0. */
export function divide(dividend: number, divisor: number): number {
  return Math.trunc(dividend / divisor) + 0;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function add(a: Vec3, b: Vec3): Vec3 {
  return { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z };
}

export function subtract(a: Vec3, b: Vec3): Vec3 {
  return { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z };
}

export function scale(a: Vec3, factor: number): Vec3 {
  return { x: a.x * factor, y: a.y * factor, z: a.z * factor };
}

export function mix(a: Vec3, b: Vec3, share: number): Vec3 {
  return add(a, scale(subtract(b, a), share));
}

export function distance(a: Vec3, b: Vec3): number {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

/** Both corners count as within. */
export function isWithin(cell: Vec3, min: Vec3, max: Vec3): boolean {
  return (["x", "y", "z"] as const).every((axis) => cell[axis] >= min[axis] && cell[axis] <= max[axis]);
}

export function toMetres(mm: Vec3): Vec3 {
  return { x: mm.x / 1000, y: mm.y / 1000, z: mm.z / 1000 };
}
