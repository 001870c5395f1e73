/** Block ids, and the kinds of block that every game has. */

export const AIR = 0;
export const WATER = 12;

export interface BlockKind {
  readonly id: number;
  readonly name: string;
  /** `0xRRGGBB`. */
  readonly colour: number;
}

export const BLOCK_KINDS: readonly BlockKind[] = [
  { id: 1, name: "stone", colour: 0x8d9197 },
  { id: 2, name: "dirt", colour: 0x8a6240 },
  { id: 3, name: "grass", colour: 0x6fae4c },
  { id: 4, name: "sand", colour: 0xe0cf96 },
  { id: 5, name: "wood", colour: 0x6b4a2b },
  { id: 6, name: "leaves", colour: 0x3f8a42 },
  { id: 7, name: "snow", colour: 0xf1f5f9 },
  { id: 8, name: "planks", colour: 0xc49a5e },
  { id: 9, name: "brick", colour: 0xb3523f },
  { id: 10, name: "slate", colour: 0x44526b },
  { id: 11, name: "gold", colour: 0xf0bf3a },
  { id: WATER, name: "water", colour: 0x3f86c9 },
];

/** Ids from here to 65,534 are plain colours, with five bits to a channel. */
const FIRST_COLOUR = 0x8000;
const LAST_COLOUR = 0xfffe;

/** The plain block nearest to `0xRRGGBB`. */
export function blockOfColour(rgb: number): number {
  const channel = (shift: number) => Math.round((((rgb >> shift) & 255) * 31) / 255);
  return Math.min(FIRST_COLOUR | (channel(16) << 10) | (channel(8) << 5) | channel(0), LAST_COLOUR);
}

/** A plain block's `0xRRGGBB`, or undefined for any other block. */
export function colourOfBlock(block: number): number | undefined {
  if (block < FIRST_COLOUR || block > LAST_COLOUR) return undefined;
  const channel = (shift: number) => Math.round((((block >> shift) & 31) * 255) / 31);
  return (channel(10) << 16) | (channel(5) << 8) | channel(0);
}

/** `0xRRGGBB` as `#rrggbb`. */
export function cssColour(colour: number): string {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

/** Whether it is neither air nor water. `Session.form` says what stops bodies in a game that has passable blocks. */
export function isSolid(block: number): boolean {
  return block !== AIR && block !== WATER;
}
