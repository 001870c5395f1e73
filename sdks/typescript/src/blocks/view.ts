/** Answers a game's questions about the blocks around the player. */

import { AIR } from "../world/block.js";
import { type Form, usualForm } from "../world/form.js";
import { CHUNK_SIDE, cellIndex, clamp, type Vec3 } from "../world/space.js";
import { raycast } from "./ray.js";
import type { ChunkStore } from "./store.js";
import type { Streamer } from "./streamer.js";
import type { Blocks, RayHit, RayOptions } from "./types.js";

const PADDED_SIDE = CHUNK_SIDE + 2;

export class BlockView implements Blocks {
  #viewDistance = 96;

  constructor(
    private readonly store: ChunkStore,
    private readonly streamer: Streamer,
    /** The server's, for the blocks that do not have the usual one. */
    private readonly forms: () => ReadonlyMap<number, Form>,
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
  form(point: Vec3): Form | undefined {
    const block = this.store.get(point);
    return block === undefined ? undefined : this.formOf(block);
  }

  formOf(block: number): Form {
    return this.forms().get(block) ?? usualForm(block);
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

  raycast(origin: Vec3, direction: Vec3, reach: number, options: RayOptions = {}): RayHit | undefined {
    return raycast(this, origin, direction, reach, options);
  }
}
