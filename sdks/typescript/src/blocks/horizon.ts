/** Distant land: the terrain alone, with no edits, sampled coarsely. */

/** The samples along each side of a tile. Neighbouring tiles share their edges. */
export const HORIZON_SAMPLES = 33;

/** Tile `x` starts at world x = `x * 32 * step`, and z alike. Samples are in rows of x, by rising z. */
export interface HorizonTile {
  /** The metres between two samples. */
  readonly step: number;
  /** The first free cell over ground or water. */
  readonly heights: Uint8Array;
  /** What lies on top there. */
  readonly blocks: Uint16Array;
}
