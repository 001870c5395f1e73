/** Where hexes lie on the screen. Nothing here takes longer in a larger world. */

import { type Hex, HexGrid, neighbour, ringOf } from "@hexshard/sdk";
import { zoomIdentity, type ZoomTransform } from "d3-zoom";

/** The map measures in hex radii, so that a view's scale `k` is a hex's radius in pixels. */
export const GRID = new HexGrid(1);
export const ORIGIN: Hex = { q: 0, r: 0 };
export const LARGEST_HEX_PX = 400;
const LARGEST_FITTED_HEX_PX = 110;

export interface Size {
  readonly width: number;
  readonly height: number;
}

export function hexName({ q, r }: Hex): string {
  return `${q}, ${r}`;
}

/** The hex that an address names, if the world has it. */
export function chosenHex(query: { q?: string; r?: string }, rings: number): Hex | undefined {
  const hex = { q: Number(query.q), r: Number(query.r) };
  return Number.isInteger(hex.q) && Number.isInteger(hex.r) && ringOf(hex) <= rings ? hex : undefined;
}

export function onScreen(hex: Hex, view: ZoomTransform): [x: number, y: number] {
  const { x, z } = GRID.centre(hex);
  return view.apply([x, z]);
}

/** The six hexes at the corners of a ring, in order. */
export function ringCorners(ring: number): Hex[] {
  return [0, 1, 2, 3, 4, 5].map((direction) => {
    const { q, r } = neighbour(ORIGIN, direction);
    return { q: q * ring, r: r * ring };
  });
}

/** The view that shows all of these hexes. There must be at least one. */
export function framing(hexes: readonly Hex[], { width, height }: Size): ZoomTransform {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, z } of hexes.map((hex) => GRID.centre(hex))) {
    [left, right] = [Math.min(left, x - 1), Math.max(right, x + 1)];
    [top, bottom] = [Math.min(top, z - 1), Math.max(bottom, z + 1)];
  }
  const scale = Math.min(
    0.95 * Math.min(width / (right - left), height / (bottom - top)),
    LARGEST_FITTED_HEX_PX,
  );
  return zoomIdentity
    .translate(width / 2, height / 2)
    .scale(scale)
    .translate(-(left + right) / 2, -(top + bottom) / 2);
}

/** The world's hexes that reach into the view. */
export function* visibleHexes(rings: number, view: ZoomTransform, { width, height }: Size): Generator<Hex> {
  const [left, top] = view.invert([0, 0]);
  const [right, bottom] = view.invert([width, height]);
  const step = 2 * GRID.inradius;
  const lastRow = Math.min(rings, Math.ceil(bottom / 1.5));
  for (let r = Math.max(-rings, Math.floor(top / 1.5)); r <= lastRow; r++) {
    const first = Math.max(-rings, -rings - r, Math.floor(left / step - r / 2));
    const last = Math.min(rings, rings - r, Math.ceil(right / step - r / 2));
    for (let q = first; q <= last; q++) yield { q, r };
  }
}

/** Where an arrow key leads. Up and down zigzag, so that they keep to one column. */
export function stepFrom({ q, r }: Hex, key: string): Hex | undefined {
  const odd = r & 1;
  const steps: Record<string, Hex | undefined> = {
    ArrowLeft: { q: q - 1, r },
    ArrowRight: { q: q + 1, r },
    ArrowUp: { q: q + 1 - odd, r: r - 1 },
    ArrowDown: { q: q - odd, r: r + 1 },
  };
  return steps[key];
}
