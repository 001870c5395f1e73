/** Collects quads as the packed vertices that the block shaders read. */

/**
 * A vertex is two words. The first holds x, y and z in a byte each, then `face | light << 3 | corner << 5`;
 * the second is the block's look.
 */
export interface Surface {
  vertices: Uint32Array<ArrayBuffer>;
  indices: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
}

/** Faces are numbered +x, -x, +y, -y, +z, -z. These are the axes across and up each pair. */
export const FACE_AXES = [
  [2, 1],
  [0, 2],
  [0, 1],
] as const;

/** Whether going across and then up turns anticlockwise, seen from outside each face. */
const ANTICLOCKWISE = [false, true, false, true, true, false];

export interface Quad {
  face: number;
  /** The layer of cells along the face's own axis. */
  slice: number;
  u: number;
  v: number;
  width: number;
  height: number;
  /** Two bits a corner, from 0 in a crevice to 3 in the open. */
  light: number;
  look: number;
}

export class QuadList {
  private readonly words: number[] = [];
  private readonly indices: number[] = [];

  add({ face, slice, u, v, width, height, light, look }: Quad): void {
    const axis = face >> 1;
    const [across, up] = FACE_AXES[axis];
    const plane = (slice + 1 - (face & 1)) << (axis * 8);
    const first = this.words.length / 2;
    const lightAt = (corner: number) => (light >> (corner * 2)) & 3;
    for (let corner = 0; corner < 4; corner++) {
      const position =
        plane | ((u + (corner & 1) * width) << (across * 8)) | ((v + (corner >> 1) * height) << (up * 8));
      this.words.push(position | ((face | (lightAt(corner) << 3) | (corner << 5)) << 24), look);
    }
    // Splitting along the brighter diagonal keeps a dark corner from smearing across the quad.
    const order =
      lightAt(0) + lightAt(3) >= lightAt(1) + lightAt(2) ? [0, 1, 3, 0, 3, 2] : [0, 1, 2, 1, 3, 2];
    if (!ANTICLOCKWISE[face]) order.reverse();
    for (const corner of order) this.indices.push(first + corner);
  }

  finish(): Surface {
    const Indices = this.words.length / 2 < 0xffff ? Uint16Array : Uint32Array;
    return { vertices: new Uint32Array(this.words), indices: new Indices(this.indices) };
  }
}
