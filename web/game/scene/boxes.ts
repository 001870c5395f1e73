/** Coloured boxes, listed afresh each frame and drawn in one call. */

import {
  BoxGeometry,
  type Color,
  DynamicDrawUsage,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  Matrix4,
} from "three";

export type Triple = readonly [x: number, y: number, z: number];

const placed = new Matrix4();

export class Boxes {
  readonly mesh: InstancedMesh;
  private readonly colours: InstancedBufferAttribute;

  /** Boxes beyond the capacity are left out. */
  constructor(
    material: Material,
    private readonly capacity: number,
  ) {
    this.mesh = new InstancedMesh(new BoxGeometry(), material, capacity);
    this.mesh.instanceColor = this.colours = new InstancedBufferAttribute(new Float32Array(capacity * 3), 3);
    this.mesh.frustumCulled = false;
    for (const attribute of [this.mesh.instanceMatrix, this.colours]) attribute.setUsage(DynamicDrawUsage);
    this.clear();
  }

  clear(): void {
    this.mesh.count = 0;
  }

  /** `centre` and `size` are in the frame's space. */
  add(frame: Matrix4, centre: Triple, size: Triple, colour: Color): void {
    if (this.mesh.count === this.capacity) return;
    placed.makeScale(...size).setPosition(...centre);
    this.mesh.setMatrixAt(this.mesh.count, placed.premultiply(frame));
    this.mesh.setColorAt(this.mesh.count++, colour);
  }

  upload(): void {
    for (const attribute of [this.mesh.instanceMatrix, this.colours]) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, Math.max(this.mesh.count, 1) * attribute.itemSize);
      attribute.needsUpdate = true;
    }
  }
}
