/** Collects quads as the packed vertices that the block shaders read. */

/**
 * A vertex is two words. The first holds x, y and z in a byte each, then `face | light << 3 | corner << 5`;
 * the second is the block's look.
 */
export interface Surface {
  vertices: Uint32Array<ArrayBuffer>;
  /** A word a vertex: what to add to its x, y and z, in a byte each. Absent if all lie on cells' corners. */
  fractions?: Uint32Array<ArrayBuffer>;
  indices: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
}

/** The unit of a vertex's fractions. */
export const STEPS_PER_CELL = 200;

/** Faces are numbered +x, -x, +y, -y, +z, -z. These are the axes across and up each pair. */
export const FACE_AXES = [
  [2, 1],
  [0, 2],
  [0, 1],
] as const;

/** Whether going across and then up turns anticlockwise, seen from outside each face. */
const ANTICLOCKWISE = [false, true, false, true, true, false];

/** Its lengths are in cells, and need not be whole. */
export interface Quad {
  face: number;
  /** Where it lies along the face's own axis. */
  plane: number;
  u: number;
  v: number;
  width: number;
  height: number;
  /** Two bits a corner, from 0 in a crevice to 3 in the open. */
  light: number;
  look: number;
}

const fractionOf = (length: number) => Math.round((length % 1) * STEPS_PER_CELL);

export class QuadList {
  private readonly words: number[] = [];
  private readonly fractions: number[] = [];
  private readonly indices: number[] = [];

  add({ face, plane, u, v, width, height, light, look }: Quad): void {
    const axis = face >> 1;
    const [across, up] = FACE_AXES[axis];
    const first = this.words.length / 2;
    const lightAt = (corner: number) => (light >> (corner * 2)) & 3;
    const packed = (a: number, b: number, c: number) =>
      (a << (axis * 8)) | (b << (across * 8)) | (c << (up * 8));
    for (let corner = 0; corner < 4; corner++) {
      const cornerU = u + (corner & 1) * width;
      const cornerV = v + (corner >> 1) * height;
      const flags = face | (lightAt(corner) << 3) | (corner << 5);
      this.words.push(packed(plane, cornerU, cornerV) | (flags << 24), look);
      this.fractions.push(packed(fractionOf(plane), fractionOf(cornerU), fractionOf(cornerV)));
    }
    // Splitting along the brighter diagonal keeps a dark corner from smearing across the quad.
    const order =
      lightAt(0) + lightAt(3) >= lightAt(1) + lightAt(2) ? [0, 1, 3, 0, 3, 2] : [0, 1, 2, 1, 3, 2];
    if (!ANTICLOCKWISE[face]) order.reverse();
    for (const corner of order) this.indices.push(first + corner);
  }

  finish(): Surface {
    const Indices = this.words.length / 2 < 0xffff ? Uint16Array : Uint32Array;
    return {
      vertices: new Uint32Array(this.words),
      fractions: this.fractions.some(Boolean) ? new Uint32Array(this.fractions) : undefined,
      indices: new Indices(this.indices),
    };
  }
}
