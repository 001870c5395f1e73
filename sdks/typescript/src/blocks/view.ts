/** Answers a game's questions about the blocks around the player. */

import { AIR, WATER } from "../world/block.js";
import { CHUNK_SIDE, cellIndex, clamp, type Vec3 } from "../world/space.js";
import type { ChunkStore } from "./store.js";
import type { Streamer } from "./streamer.js";
import type { Blocks, RayHit } from "./types.js";

const PADDED_SIDE = CHUNK_SIDE + 2;

export class BlockView implements Blocks {
  /** The blocks that bodies and rays pass through, as the server has them. */
  passable: ReadonlySet<number> = new Set([AIR, WATER]);
  #viewDistance = 96;

  constructor(
    private readonly store: ChunkStore,
    private readonly streamer: Streamer,
  ) {}

  get viewDistance(): number {
    return this.#viewDistance;
  }

  set viewDistance(metres: number) {
    if (!Number.isFinite(metres)) throw new RangeError(`${metres} is not a view distance: give metres`);
    this.#viewDistance = clamp(metres, 8, 512);
  }

  get missing(): number {
    return this.streamer.missing;
  }

  get(point: Vec3): number | undefined {
    return this.store.get(point);
  }

  /** Undefined if the cell's chunk is not loaded. */
  isSolid(cell: Vec3): boolean | undefined {
    const block = this.store.get(cell);
    return block === undefined ? undefined : !this.passable.has(block);
  }

  chunk(position: Vec3): Uint16Array | undefined {
    return this.store.chunk(position)?.blocks;
  }

  uniform(position: Vec3): number | undefined {
    return this.store.chunk(position)?.uniform;
  }

  loaded(): Vec3[] {
    return Array.from(this.store.chunks.values(), (chunk) => chunk.position);
  }

  padded(position: Vec3, fill = AIR): Uint16Array | undefined {
    if (!this.chunk(position)) return undefined;
    const sides = [-1, 0, 1];
    const around = sides.map((dy) =>
      sides.map((dz) =>
        sides.map((dx) => this.chunk({ x: position.x + dx, y: position.y + dy, z: position.z + dz })),
      ),
    );
    const padded = new Uint16Array(PADDED_SIDE ** 3).fill(fill);
    for (let y = -1, start = 0; y <= CHUNK_SIDE; y++) {
      for (let z = -1; z <= CHUNK_SIDE; z++, start += PADDED_SIDE) {
        const [west, middle, east] = around[(y >> 5) + 1][(z >> 5) + 1];
        const row = cellIndex({ x: 0, y, z });
        if (west) padded[start] = west[row + CHUNK_SIDE - 1];
        if (middle) padded.set(middle.subarray(row, row + CHUNK_SIDE), start + 1);
        if (east) padded[start + CHUNK_SIDE + 1] = east[row];
      }
    }
    return padded;
  }

  raycast(origin: Vec3, direction: Vec3, reach: number): RayHit | undefined {
    const length = Math.hypot(direction.x, direction.y, direction.z);
    if (!(length > 0 && Number.isFinite(length + origin.x + origin.y + origin.z))) return undefined;
    const cell = { x: Math.floor(origin.x), y: Math.floor(origin.y), z: Math.floor(origin.z) };
    /** How far along the ray it leaves the cell, going by one axis. */
    const exit = (axis: keyof Vec3) =>
      direction[axis] === 0
        ? Infinity
        : ((cell[axis] + +(direction[axis] > 0) - origin[axis]) / direction[axis]) * length;
    let normal = { x: 0, y: 0, z: 0 };
    for (let distance = 0; distance <= reach;) {
      const block = this.store.get(cell);
      if (block === undefined) return undefined;
      if (!this.passable.has(block)) return { cell, block, normal, distance };
      const axis = (["x", "y", "z"] as const).reduce((first, next) =>
        exit(next) < exit(first) ? next : first,
      );
      distance = Math.abs(exit(axis));
      cell[axis] += Math.sign(direction[axis]);
      normal = { x: 0, y: 0, z: 0, [axis]: -Math.sign(direction[axis]) };
    }
    return undefined;
  }
}
