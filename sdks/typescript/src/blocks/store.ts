/** The loaded chunks, with the player's predicted edits laid over what the server has confirmed. */

import type { Emit } from "../emitter.js";
import type { ServedChunk } from "../wire/chunk.js";
import type { ChunkMessage } from "../wire/server.js";
import { cellAt, cellIndex, chunkKey, chunkOf, type Vec3 } from "../world/space.js";
import { LoadedChunk } from "./loaded.js";
import type { BlockEvents } from "./types.js";

/** Across a border an edit may follow its Accepted. The prediction covers for it this long. */
const LINGER_MS = 2000;

export interface Prediction {
  readonly cell: Vec3;
  readonly block: number;
  /** The server's own edit has come. */
  isSeen: boolean;
  acceptedAt?: number;
}

/** A cell that shows the last of its predictions in place of its confirmed block. */
interface Cover {
  readonly cell: Vec3;
  confirmed: number;
  predictions: Prediction[];
}

export class ChunkStore {
  readonly chunks = new Map<string, LoadedChunk>();
  /** By the cell's coordinates. */
  readonly #covers = new Map<string, Cover>();

  constructor(private readonly emit: Emit<BlockEvents>) {}

  chunk(position: Vec3): LoadedChunk | undefined {
    return this.chunks.get(chunkKey(position));
  }

  get(point: Vec3): number | undefined {
    const cell = { x: Math.floor(point.x), y: Math.floor(point.y), z: Math.floor(point.z) };
    return this.chunk(chunkOf(cell))?.blocks[cellIndex(cell)];
  }

  /** `meanwhile` holds the messages about the chunk that came while it was on its way. */
  load(served: ServedChunk, meanwhile: readonly ChunkMessage[]): void {
    const chunk = new LoadedChunk(served);
    for (const [index, block] of meanwhile.flatMap((message) => chunk.follow(message)))
      chunk.write(index, block);
    this.chunks.set(chunkKey(chunk.position), chunk);
    for (const cover of this.#covers.values()) {
      if (this.chunk(chunkOf(cover.cell)) !== chunk) continue;
      const index = cellIndex(cover.cell);
      chunk.write(index, this.#confirm(cover, chunk.blocks[index]));
    }
    this.emit("chunkLoaded", chunk.position);
  }

  unload(position: Vec3): void {
    if (this.chunks.delete(chunkKey(position))) this.emit("chunkUnloaded", position);
  }

  clear(): void {
    this.#covers.clear();
    for (const { position } of this.chunks.values()) this.unload(position);
  }

  apply(message: ChunkMessage): void {
    const chunk = this.chunk(message.chunk);
    if (!chunk) return;
    const cells = [];
    const previous = [];
    for (const [index, block] of chunk.follow(message)) {
      const cell = cellAt(chunk.position, index);
      const cover = this.#covers.get(chunkKey(cell));
      const before = chunk.blocks[index];
      if (!chunk.write(index, cover ? this.#confirm(cover, block) : block)) continue;
      cells.push(cell);
      previous.push(before);
    }
    if (cells.length > 0) this.emit("chunkChanged", { chunk: chunk.position, cells, previous });
  }

  /** Shows a block until the prediction is accepted or withdrawn. `shown` is what the cell holds now. */
  predict(cell: Vec3, block: number, shown: number): Prediction {
    const prediction = { cell, block, isSeen: false };
    const cover = this.#covers.get(chunkKey(cell)) ?? { cell, confirmed: shown, predictions: [] };
    this.#covers.set(chunkKey(cell), cover);
    cover.predictions.push(prediction);
    this.#show(cover);
    return prediction;
  }

  accept(prediction: Prediction, now: number): void {
    prediction.acceptedAt = now;
    if (prediction.isSeen) this.withdraw(prediction);
  }

  withdraw(prediction: Prediction): void {
    const cover = this.#covers.get(chunkKey(prediction.cell));
    if (!cover) return;
    cover.predictions = cover.predictions.filter((other) => other !== prediction);
    this.#show(cover);
  }

  /** Withdraws accepted predictions whose edits never came. */
  expire(now: number): void {
    for (const { predictions } of this.#covers.values()) {
      for (const prediction of predictions) {
        if (now - (prediction.acceptedAt ?? now) > LINGER_MS) this.withdraw(prediction);
      }
    }
  }

  /** Notes the server's word on a covered cell, and returns the block to show there. */
  #confirm(cover: Cover, block: number): number {
    cover.confirmed = block;
    const match = cover.predictions.find((prediction) => !prediction.isSeen && prediction.block === block);
    if (match) match.isSeen = true;
    cover.predictions = cover.predictions.filter(
      ({ isSeen, acceptedAt }) => !isSeen || acceptedAt === undefined,
    );
    return this.#top(cover);
  }

  /** The block to show. A cover with no prediction left is dropped. */
  #top(cover: Cover): number {
    if (cover.predictions.length === 0) this.#covers.delete(chunkKey(cover.cell));
    return cover.predictions.at(-1)?.block ?? cover.confirmed;
  }

  #show(cover: Cover): void {
    const block = this.#top(cover);
    const chunk = this.chunk(chunkOf(cover.cell));
    if (!chunk) return;
    const index = cellIndex(cover.cell);
    const previous = [chunk.blocks[index]];
    if (chunk.write(index, block)) {
      this.emit("chunkChanged", { chunk: chunk.position, cells: [cover.cell], previous });
    }
  }
}
