/**
 * Greedy meshing with ambient occlusion. Rows of 32 cells are held as bit masks, so that the hidden
 * faces, which are nearly all of them, are dropped a row at a time.
 */

import { colourOfBlock } from "@hexshard/sdk";
import { FACE_AXES, QuadList, type Surface } from "./quads.ts";
import { cellIndex, SIZE, STRIDES } from "./volume.ts";

export interface BlockLook {
  id: number;
  solid: boolean;
  /** Red, green, blue and the shader's pattern, from the low byte up. */
  look: number;
}

export interface ChunkMesh {
  solid: Surface;
  liquid: Surface;
}

const AIR = 0;
const SOLID = 1;
const LIQUID = 2;
/** Magenta, so that a block of a kind that this page has not heard of stands out. */
const UNKNOWN_COLOUR = 0xd040c0;
const TOP = 2;
const UNSHADED = 0xff;
const ROWS = SIZE + 2;

const lowestBit = (bits: number) => 31 - Math.clz32(bits & -bits);

/** The look of `0xRRGGBB` with no pattern. */
export function plainLook(colour: number): number {
  return (colour >> 16) | (colour & 0xff00) | ((colour & 0xff) << 16);
}

export class Mesher {
  private readonly matter = new Uint8Array(0x10000).fill(SOLID);
  private readonly looks = new Uint32Array(0x10000).map((_, id) =>
    plainLook(colourOfBlock(id) ?? UNKNOWN_COLOUR),
  );
  private readonly solidRows = new Int32Array(ROWS * ROWS);
  private readonly liquidRows = new Int32Array(ROWS * ROWS);
  /** For one direction at a time: which faces show, by slice and row, and each one's block and light. */
  private readonly shown = new Int32Array(SIZE * SIZE);
  private readonly keys = new Int32Array(SIZE ** 3);

  constructor(kinds: readonly BlockLook[]) {
    for (const { id, solid, look } of kinds) {
      this.matter[id] = solid ? SOLID : LIQUID;
      this.looks[id] = look;
    }
    this.matter[0] = AIR;
  }

  mesh(volume: Uint16Array): ChunkMesh {
    const [solid, liquid] = [new QuadList(), new QuadList()];
    this.readRows(volume);
    for (let face = 0; face < 6; face++) {
      this.findFaces(volume, face);
      this.mergeFaces(face, solid, liquid);
    }
    return { solid: solid.finish(), liquid: liquid.finish() };
  }

  private readRows(volume: Uint16Array): void {
    for (let row = 0; row < ROWS * ROWS; row++) {
      let [solid, liquid] = [0, 0];
      for (let x = 0; x < SIZE; x++) {
        const matter = this.matterAt(volume, row * ROWS + 1 + x);
        solid |= (matter & SOLID) << x;
        liquid |= (matter >> 1) << x;
      }
      this.solidRows[row] = solid;
      this.liquidRows[row] = liquid;
    }
  }

  private matterAt(volume: Uint16Array, cell: number): number {
    return this.matter[volume[cell]];
  }

  /** Which cells of a row have the given matter in front of the face. */
  private facing(volume: Uint16Array, matter: number, row: number, face: number): number {
    const rows = matter === SOLID ? this.solidRows : this.liquidRows;
    const sign = face & 1 ? -1 : 1;
    if (face > 1) return rows[row + sign * (face < 4 ? ROWS : 1)];
    const rim = Number(this.matterAt(volume, row * ROWS + (sign > 0 ? SIZE + 1 : 0)) === matter);
    const own = rows[row];
    return sign > 0 ? (own >>> 1) | (rim << 31) : (own << 1) | rim;
  }

  private findFaces(volume: Uint16Array, face: number): void {
    const axis = face >> 1;
    const [across, up] = FACE_AXES[axis];
    const outward = face & 1 ? -STRIDES[axis] : STRIDES[axis];
    const at = [0, 0, 0];
    for (let y = 0; y < SIZE; y++) {
      for (let z = 0; z < SIZE; z++) {
        const row = (y + 1) * ROWS + z + 1;
        const open = ~this.facing(volume, SOLID, row, face);
        const solid = this.solidRows[row] & open;
        // A liquid's surface lies below its cell's top, so it shows even under a block.
        const liquid =
          this.liquidRows[row] & ~this.facing(volume, LIQUID, row, face) & (face === TOP ? -1 : open);
        for (let bits = solid | liquid; bits !== 0; bits &= bits - 1) {
          const x = lowestBit(bits);
          const cell = cellIndex(x, y, z);
          const light =
            (solid >>> x) & 1 ? this.light(volume, cell + outward, STRIDES[across], STRIDES[up]) : UNSHADED;
          at[0] = x;
          at[1] = y;
          at[2] = z;
          const line = at[axis] * SIZE + at[up];
          this.shown[line] |= 1 << at[across];
          this.keys[line * SIZE + at[across]] = volume[cell] | (light << 16);
        }
      }
    }
  }

  /** How open each corner of a face is, judged by the three other cells that meet in front of it. */
  private light(volume: Uint16Array, front: number, across: number, up: number): number {
    let light = 0;
    for (let corner = 0; corner < 4; corner++) {
      const du = corner & 1 ? across : -across;
      const dv = corner & 2 ? up : -up;
      const sides = (this.matterAt(volume, front + du) & SOLID) + (this.matterAt(volume, front + dv) & SOLID);
      const open = sides === 2 ? 0 : 3 - sides - (this.matterAt(volume, front + du + dv) & SOLID);
      light |= open << (corner * 2);
    }
    return light;
  }

  /** Covers the found faces with rectangles of one block and one lighting, and leaves `shown` empty. */
  private mergeFaces(face: number, solid: QuadList, liquid: QuadList): void {
    const { shown, keys } = this;
    for (let line = 0; line < SIZE * SIZE; line++) {
      const v = line % SIZE;
      while (shown[line] !== 0) {
        const u = lowestBit(shown[line]);
        const key = keys[line * SIZE + u];
        const width = this.run(line, u, key, SIZE - u);
        let height = 1;
        while (v + height < SIZE && this.run(line + height, u, key, width) === width) height++;
        const taken = (-1 >>> (SIZE - width)) << u;
        for (let next = line; next < line + height; next++) shown[next] &= ~taken;
        const block = key & 0xffff;
        const quad = {
          face,
          slice: line >> 5,
          u,
          v,
          width,
          height,
          light: key >> 16,
          look: this.looks[block],
        };
        (this.matter[block] === SOLID ? solid : liquid).add(quad);
      }
    }
  }

  /** How many faces in a row, from `u` on, have this key. */
  private run(line: number, u: number, key: number, most: number): number {
    const bits = this.shown[line] >>> u;
    let length = 0;
    while (length < most && (bits >>> length) & 1 && this.keys[line * SIZE + u + length] === key) length++;
    return length;
  }
}
