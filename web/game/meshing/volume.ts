/** The mesher's input: a chunk's blocks inside a one-cell rim taken from its neighbours. */

export const SIZE = 32;
const PADDED = SIZE + 2;

/** How far apart neighbouring cells lie in a volume, along x, y and z. */
export const STRIDES = [1, PADDED * PADDED, PADDED] as const;

export function emptyVolume(): Uint16Array<ArrayBuffer> {
  return new Uint16Array(PADDED ** 3);
}

/** Each coordinate runs from -1 to 32. */
export function cellIndex(x: number, y: number, z: number): number {
  return ((y + 1) * PADDED + z + 1) * PADDED + x + 1;
}
