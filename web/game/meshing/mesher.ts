/**
 * Greedy meshing with ambient occlusion. Rows of 32 cells are held as bit masks, so that the hidden
 * faces, which are nearly all of them, are dropped a row at a time. Shaped and see-through blocks are drawn
 * box by box.
 */

import { colourOfBlock } from "@hexshard/sdk";
import { FACE_AXES, QuadList, type Surface } from "./quads.ts";
import { isAtSide, isCoveredBy, quadOf, type ShapeBox, WHOLE } from "./shapes.ts";
import { cellIndex, SIZE, STRIDES } from "./volume.ts";

export interface BlockLook {
  id: number;
  /** False for a liquid. */
  solid: boolean;
  /** Red, green, blue and the shader's pattern, from the low byte up. */
  look: number;
  /** With none it is a cube, which hides its neighbours' faces unless it is see-through. */
  boxes?: readonly ShapeBox[];
  seeThrough?: boolean;
  /** Whether a mesh should tell that it shows this block. */
  isTextured?: boolean;
  /** A shape that may have holes hides nothing, and goes with the glass. */
  hasHoles?: boolean;
  /** How many cells far it lights. */
  light?: number;
}

export const SURFACES = ["solid", "liquid", "glass"] as const;

export interface ChunkMesh extends Record<(typeof SURFACES)[number], Surface> {
  /** The cells that give light and are not buried, as `y << 10 | z << 5 | x`. */
  lamps: number[];
  /** The textured blocks that have a face in it. */
  textured: number[];
}

const AIR = 0;
const SOLID = 1;
const LIQUID = 2;
const SHAPED = 4;
const GLASS = 8;
/** Magenta, so that a block of a kind that this page has not heard of stands out. */
const UNKNOWN_COLOUR = 0xd040c0;
const TOP = 2;
const UNSHADED = 0xff;
const ROWS = SIZE + 2;
const FACES = [0, 1, 2, 3, 4, 5];

const outwardOf = (face: number) => (face & 1 ? -STRIDES[face >> 1] : STRIDES[face >> 1]);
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
  private readonly shapedRows = new Int32Array(ROWS * ROWS);
  private readonly shapes = new Map<number, readonly ShapeBox[]>();
  private readonly lamps = new Set<number>();
  private readonly textured = new Set<number>();
  /** The blocks of the mesh that is being made. */
  private readonly drawn = new Set<number>();
  /** For one direction at a time: which faces show, by slice and row, and each one's block and light. */
  private readonly shown = new Int32Array(SIZE * SIZE);
  private readonly keys = new Int32Array(SIZE ** 3);

  constructor(kinds: readonly BlockLook[]) {
    for (const { id, solid, look, boxes, seeThrough, isTextured, hasHoles, light } of kinds) {
      if (solid && (boxes || seeThrough)) {
        this.matter[id] = seeThrough ? GLASS : hasHoles ? SHAPED | GLASS : SHAPED;
        this.shapes.set(id, boxes ?? [WHOLE]);
      } else {
        this.matter[id] = solid ? SOLID : LIQUID;
      }
      this.looks[id] = look;
      if (isTextured) this.textured.add(id);
      if (light) this.lamps.add(id);
    }
    this.matter[0] = AIR;
  }

  mesh(volume: Uint16Array): ChunkMesh {
    const [solid, liquid, glass] = [new QuadList(), new QuadList(), new QuadList()];
    this.drawn.clear();
    this.readRows(volume);
    for (let face = 0; face < 6; face++) {
      this.findFaces(volume, face);
      this.mergeFaces(face, solid, liquid);
    }
    const lamps: number[] = [];
    const hasMore = this.shapes.size + this.lamps.size > 0;
    for (let n = 0; hasMore && n < SIZE ** 3; n++) {
      const cell = cellIndex(n & 31, n >> 10, (n >> 5) & 31);
      const matter = this.matterAt(volume, cell);
      if (matter >= SHAPED)
        this.addShape(volume, [n & 31, n >> 10, (n >> 5) & 31], matter & GLASS ? glass : solid);
      if (matter !== AIR && this.lamps.has(volume[cell]) && !this.isBuried(volume, cell)) lamps.push(n);
    }
    const textured = [...this.drawn].filter((block) => this.textured.has(block));
    return { solid: solid.finish(), liquid: liquid.finish(), glass: glass.finish(), lamps, textured };
  }

  private isBuried(volume: Uint16Array, cell: number): boolean {
    return FACES.every((face) => this.matterAt(volume, cell + outwardOf(face)) === SOLID);
  }

  private addShape(volume: Uint16Array, at: [number, number, number], quads: QuadList): void {
    const cell = cellIndex(...at);
    const [boxes, look] = [this.shapes.get(volume[cell]) ?? [], this.looks[volume[cell]]];
    for (const box of boxes) {
      for (const face of FACES) {
        const isBeyond = isAtSide(box, face);
        const front = isBeyond ? cell + outwardOf(face) : cell;
        const matter = this.matterAt(volume, front);
        // Glass hides only its own kind, so that a window is one sheet.
        const hides = matter === SHAPED || (matter >= GLASS && this.looks[volume[front]] === look);
        const others = (hides && this.shapes.get(volume[front])) || [];
        if (matter === SOLID || others.some((other) => isCoveredBy(box, face, other, isBeyond))) continue;
        const [across, up] = FACE_AXES[face >> 1];
        this.drawn.add(volume[cell]);
        quads.add(quadOf(at, box, face, this.light(volume, front, STRIDES[across], STRIDES[up]), look));
      }
    }
  }

  private readRows(volume: Uint16Array): void {
    for (let row = 0; row < ROWS * ROWS; row++) {
      let [solid, liquid, shaped] = [0, 0, 0];
      for (let x = 0; x < SIZE; x++) {
        const matter = this.matterAt(volume, row * ROWS + 1 + x);
        solid |= (matter & SOLID) << x;
        liquid |= ((matter >> 1) & 1) << x;
        shaped |= ((matter >> 2) & 1) << x;
      }
      this.solidRows[row] = solid;
      this.liquidRows[row] = liquid;
      this.shapedRows[row] = shaped;
    }
  }

  private matterAt(volume: Uint16Array, cell: number): number {
    return this.matter[volume[cell]];
  }

  /** Which cells of a row have the given matter in front of the face. */
  private facing(volume: Uint16Array, matter: number, row: number, face: number): number {
    const rows = matter === SOLID ? this.solidRows : matter === LIQUID ? this.liquidRows : this.shapedRows;
    const sign = face & 1 ? -1 : 1;
    if (face > 1) return rows[row + sign * (face < 4 ? ROWS : 1)];
    const rim = Number(this.matterAt(volume, row * ROWS + (sign > 0 ? SIZE + 1 : 0)) === matter);
    const own = rows[row];
    return sign > 0 ? (own >>> 1) | (rim << 31) : (own << 1) | rim;
  }

  private findFaces(volume: Uint16Array, face: number): void {
    const axis = face >> 1;
    const [across, up] = FACE_AXES[axis];
    const outward = outwardOf(face);
    const at = [0, 0, 0];
    for (let y = 0; y < SIZE; y++) {
      for (let z = 0; z < SIZE; z++) {
        const row = (y + 1) * ROWS + z + 1;
        const open = ~this.facing(volume, SOLID, row, face);
        const solid = this.solidRows[row] & open;
        // A liquid's surface lies below its cell's top, so it shows even under a block.
        const bare = face === TOP ? -1 : open & ~this.facing(volume, SHAPED, row, face);
        const liquid = this.liquidRows[row] & ~this.facing(volume, LIQUID, row, face) & bare;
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
        this.drawn.add(block);
        const quad = {
          face,
          plane: (line >> 5) + 1 - (face & 1),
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
