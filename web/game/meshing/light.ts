/** Spreads lamps' light from cell to cell, a level less at each step, round whatever stops it. */

import type { BlockLook } from "./mesher.ts";
import { filledSides, WHOLE } from "./shapes.ts";
import { SIZE } from "./volume.ts";

/** The chunks that a field covers, along x, y and z. */
export const FIELD_CHUNKS = [5, 3, 5] as const;
export const [FIELD_X, FIELD_Y, FIELD_Z] = FIELD_CHUNKS.map((chunks) => chunks * SIZE);
/** A lamp's own cell is a level brighter than its light, so that the light reaches as many cells. */
export const BRIGHTEST = 16;

const ALL_SIDES = 0b111111;
const STEPS = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 1, 0],
  [0, -1, 0],
  [0, 0, 1],
  [0, 0, -1],
];

/** As the layers, rows and texels of a 3D texture. */
export const fieldIndex = (x: number, y: number, z: number) => (z * FIELD_Y + y) * FIELD_X + x;

export interface FieldChunk {
  /** Indexed by `y << 10 | z << 5 | x`, as are the lamps. */
  blocks: Uint16Array;
  lamps: readonly number[];
}

export class LightField {
  /** Each cell's level, up to `BRIGHTEST`. */
  readonly levels = new Uint8Array(FIELD_X * FIELD_Y * FIELD_Z);
  /** By block: a bit for each side that stops light. */
  private readonly shut = new Uint8Array(0x10000).fill(ALL_SIDES);
  private readonly lights = new Uint8Array(0x10000);

  constructor(kinds: readonly BlockLook[]) {
    this.shut[0] = 0;
    for (const kind of kinds) {
      const isClear = !kind.solid || kind.seeThrough || kind.light;
      this.shut[kind.id] = isClear ? 0 : filledSides(kind.boxes ?? [WHOLE]);
      this.lights[kind.id] = kind.light ?? 0;
    }
  }

  /** `chunks` run along x, then y, then z. No light enters one that is missing. */
  fill(chunks: readonly (FieldChunk | undefined)[]): void {
    const { levels, shut } = this;
    const [wide, high] = FIELD_CHUNKS;
    const sidesAt = (x: number, y: number, z: number) => {
      const isInside = x >= 0 && y >= 0 && z >= 0 && x < FIELD_X && y < FIELD_Y && z < FIELD_Z;
      const chunk = isInside ? chunks[((z >> 5) * high + (y >> 5)) * wide + (x >> 5)] : undefined;
      return chunk ? shut[chunk.blocks[((y & 31) << 10) | ((z & 31) << 5) | (x & 31)]] : ALL_SIDES;
    };
    levels.fill(0);
    const byLevel = Array.from({ length: BRIGHTEST + 1 }, (): number[] => []);
    const raise = (x: number, y: number, z: number, level: number) => {
      if (levels[fieldIndex(x, y, z)] >= level) return;
      levels[fieldIndex(x, y, z)] = level;
      byLevel[level].push(x | (y << 8) | (z << 16));
    };
    chunks.forEach((chunk, n) => {
      const [x, y, z] = [n % wide, Math.floor(n / wide) % high, Math.floor(n / wide / high)];
      for (const lamp of chunk?.lamps ?? []) {
        const light = this.lights[chunk?.blocks[lamp] ?? 0];
        const level = light > 0 ? Math.min(light + 1, BRIGHTEST) : 0;
        raise(x * SIZE + (lamp & 31), y * SIZE + (lamp >> 10), z * SIZE + ((lamp >> 5) & 31), level);
      }
    });
    for (let level = BRIGHTEST; level > 1; level--) {
      for (const cell of byLevel[level]) {
        const [x, y, z] = [cell & 255, (cell >> 8) & 255, cell >> 16];
        const own = sidesAt(x, y, z);
        for (let face = 0; face < 6; face++) {
          const [dx, dy, dz] = STEPS[face];
          const isShut = (own >> face) & 1 || (sidesAt(x + dx, y + dy, z + dz) >> (face ^ 1)) & 1;
          if (!isShut) raise(x + dx, y + dy, z + dz, level - 1);
        }
      }
    }
  }
}
