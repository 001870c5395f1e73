/** The mesh of one tile of distant land. A skirt hangs from its edges, to close the cracks between two levels. */

import { HORIZON_SAMPLES, type HorizonTile } from "@hexshard/sdk";
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  MathUtils,
  Mesh,
  Vector3,
} from "three";
import { materials } from "../materials.ts";
import type { Palette } from "./palette.ts";
import { gapToRim, type HorizonDetail, sideOf, type TileAddress, type WorldShape } from "./plan.ts";

const LAST = HORIZON_SAMPLES - 1;
const SAMPLES = HORIZON_SAMPLES ** 2;
/** The land thins into mist over this many metres before the world's rim, or over less in small hexes. */
const MIST_M = 48;
/** About the size of a patch of ore. One sample of it must not colour a much larger piece of land. */
const SPECK_M = 4;
const PIT_M = 2000;

const sampleAt = (x: number, z: number) => z * HORIZON_SAMPLES + x;
const along = (edge: (n: number) => number) => Array.from({ length: LAST }, (_, n) => edge(n));

/** The samples round the edge, in order. */
const EDGE = [
  ...along((n) => sampleAt(n, 0)),
  ...along((n) => sampleAt(LAST, n)),
  ...along((n) => sampleAt(LAST - n, LAST)),
  ...along((n) => sampleAt(0, LAST - n)),
];
/** The sample of each vertex: the surface's, and then those of the skirt's hem. */
const VERTICES = [...Array(SAMPLES).keys(), ...EDGE];
const HEMS = Uint8Array.from(VERTICES, (_, vertex) => Number(vertex >= SAMPLES));

/** The triangles between every sample, or every second one, and those of the skirt. */
function indicesOf(stride: number): number[] {
  const cells = LAST / stride;
  const surface = Array.from({ length: cells * cells }, (_, n) => {
    const near = sampleAt(stride * (n % cells), stride * Math.floor(n / cells));
    const far = near + stride * HORIZON_SAMPLES;
    return [near, far, near + stride, near + stride, far, far + stride];
  });
  const skirt = EDGE.map((top, n) => {
    const next = (n + stride) % EDGE.length;
    return n % stride > 0 ? [] : [top, EDGE[next], SAMPLES + n, EDGE[next], SAMPLES + next, SAMPLES + n];
  });
  return [...surface, ...skirt].flat();
}

const [DENSE, SPARSE] = [indicesOf(1), indicesOf(2)];
const INDICES = Uint16Array.from([...DENSE, ...SPARSE]);

export class TileMesh {
  readonly mesh: Mesh;
  /** In the world. It reaches down to the floor of the pit that the shader makes around the camera. */
  readonly bounds: Box3;
  private readonly blocks: Uint16Array;
  private readonly colours = new InterleavedBuffer(new Uint8Array(VERTICES.length * 8), 8);

  constructor(address: TileAddress, tile: HorizonTile, world: WorldShape) {
    this.blocks = tile.step > SPECK_M ? withoutSpecks(tile.blocks) : tile.blocks;
    const corner = new Vector3(address.x, 0, address.z).multiplyScalar(sideOf(address.level));
    const [positions, normals] = [0, 1].map(
      () => new BufferAttribute(new Float32Array(VERTICES.length * 3), 3),
    );
    const presence = new BufferAttribute(new Float32Array(VERTICES.length), 1);
    const mist = Math.min(MIST_M, world.grid.radius / 4);
    VERTICES.forEach((sample, vertex) => {
      const [x, z] = [sample % HORIZON_SAMPLES, Math.floor(sample / HORIZON_SAMPLES)];
      positions.setXYZ(vertex, x * tile.step, tile.heights[sample], z * tile.step);
      normalAt(tile, x, z).toArray(normals.array, vertex * 3);
      const gap = gapToRim(world, corner.x + x * tile.step, corner.z + z * tile.step);
      presence.setX(vertex, MathUtils.smoothstep(gap, 0, mist));
    });
    const geometry = new BufferGeometry()
      .setAttribute("position", positions)
      .setAttribute("normal", normals)
      .setAttribute("topPaint", new InterleavedBufferAttribute(this.colours, 4, 0, true))
      .setAttribute("sidePaint", new InterleavedBufferAttribute(this.colours, 3, 4, true))
      .setAttribute("presence", presence)
      .setAttribute("hem", new BufferAttribute(HEMS, 1))
      .setAttribute("spacing", new BufferAttribute(new Float32Array(VERTICES.length).fill(tile.step), 1))
      .setIndex(new BufferAttribute(INDICES, 1));
    this.mesh = new Mesh(geometry, materials.horizon);
    this.mesh.position.copy(corner);
    this.mesh.frustumCulled = false;
    const side = sideOf(address.level);
    const highest = new Vector3(side, Math.max(...tile.heights), side).add(corner);
    this.bounds = new Box3(corner.clone().setY(-PIT_M), highest);
  }

  setStride(stride: HorizonDetail["stride"]): void {
    if (stride === 1) this.mesh.geometry.setDrawRange(0, DENSE.length);
    else this.mesh.geometry.setDrawRange(DENSE.length, SPARSE.length);
  }

  paint(palette: Palette): void {
    VERTICES.forEach((sample, vertex) => this.colours.set(palette.bytesOf(this.blocks[sample]), vertex * 8));
    this.colours.needsUpdate = true;
  }

  dispose(): void {
    this.mesh.removeFromParent().geometry.dispose();
  }
}

/** A sample that is unlike all four around it takes the block of the first of them. */
function withoutSpecks(blocks: Uint16Array): Uint16Array {
  return blocks.map((block, sample) => {
    const [x, z] = [sample % HORIZON_SAMPLES, Math.floor(sample / HORIZON_SAMPLES)];
    const mirrored = (n: number) => LAST - Math.abs(LAST - Math.abs(n));
    const around = [-1, 1].flatMap((step) => [
      blocks[sampleAt(mirrored(x + step), z)],
      blocks[sampleAt(x, mirrored(z + step))],
    ]);
    return around.includes(block) ? block : around[0];
  });
}

function normalAt({ heights, step }: HorizonTile, x: number, z: number): Vector3 {
  const [west, east, north, south] = [x - 1, x + 1, z - 1, z + 1].map((n) => MathUtils.clamp(n, 0, LAST));
  return new Vector3(
    (heights[sampleAt(west, z)] - heights[sampleAt(east, z)]) / (east - west),
    step,
    (heights[sampleAt(x, north)] - heights[sampleAt(x, south)]) / (south - north),
  ).normalize();
}
