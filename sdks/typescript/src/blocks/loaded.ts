/** One loaded chunk: its blocks, and the version of each hex's part. */

import type { ServedChunk } from "../wire/chunk.js";
import type { ChunkMessage } from "../wire/server.js";
import type { Hex } from "../world/hex.js";
import type { Vec3 } from "../world/space.js";

/** Most chunks in sight are all sky or all stone. They share one array each until they are written to. */
const UNIFORM = new Map<number, Uint16Array>();

function partKey({ q, r }: Hex): string {
  return `${q},${r}`;
}

export class LoadedChunk {
  readonly position: Vec3;
  blocks: Uint16Array;
  uniform: number | undefined;
  /** An edit has been missed, so the chunk must be fetched again. */
  isStale = false;
  readonly #versions: Map<string, number>;

  constructor({ position, versions, blocks }: ServedChunk) {
    this.position = position;
    this.blocks = blocks;
    this.#versions = new Map(versions.map(([hex, version]) => [partKey(hex), version]));
    const first = blocks[0];
    if (blocks.every((block) => block === first)) {
      this.uniform = first;
      this.blocks = UNIFORM.get(first) ?? blocks;
      UNIFORM.set(first, this.blocks);
    }
  }

  /** Says whether the cell changed. */
  write(index: number, block: number): boolean {
    if (this.blocks[index] === block) return false;
    if (this.uniform !== undefined) this.blocks = this.blocks.slice();
    this.uniform = undefined;
    this.blocks[index] = block;
    return true;
  }

  /** Moves the part's version on, and returns the edits that are new, for the caller to write. */
  follow(message: ChunkMessage): [index: number, block: number][] {
    const part = partKey(message.hex);
    const held = this.#versions.get(part) ?? 0;
    const needed = message.kind === "edits" ? message.version - 1 : message.version;
    if (held < needed) this.isStale = true;
    if (held < needed || message.kind === "version") return [];
    const cells = message.cells.slice(held - needed);
    this.#versions.set(part, held + cells.length);
    return cells;
  }
}
