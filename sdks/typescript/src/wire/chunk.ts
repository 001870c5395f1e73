/** Chunks as they are served, and their compact form. */

import type { Hex } from "../world/hex.js";
import { CHUNK_CELLS, CHUNK_SIDE, type Vec3 } from "../world/space.js";
import { BitReader, malformed, Reader } from "./reader.js";

const FORMAT = 1;
const LAYER_CELLS = CHUNK_SIDE ** 2;

export interface ServedChunk {
  readonly position: Vec3;
  /** The version of each hex's part. A part that is not listed is at version 0. */
  readonly versions: readonly [Hex, number][];
  readonly blocks: Uint16Array;
}

export function decodeServedChunks(bytes: Uint8Array): ServedChunk[] {
  const r = new Reader(bytes);
  return r.list(() => ({
    position: r.vec3(),
    versions: r.list((): [Hex, number] => [r.hex(), r.uint()]),
    blocks: decodeChunk(r.bytes()),
  }));
}

export function decodeChunk(bytes: Uint8Array): Uint16Array {
  const reader = new Reader(bytes);
  const format = reader.u8();
  if (format !== FORMAT)
    throw malformed(`a chunk in format ${format}, where this SDK reads format ${FORMAT}`);
  const blocks = new Uint16Array(CHUNK_CELLS);
  for (let start = 0; start < CHUNK_CELLS; start += LAYER_CELLS) {
    const layer = blocks.subarray(start, start + LAYER_CELLS);
    const mode = reader.u8();
    if (mode === 0) layer.fill(reader.uint());
    else if (mode === 1) readPacked(reader, layer);
    else if (mode === 2) readRuns(reader, layer);
    else throw malformed(`a layer in mode ${mode}`);
  }
  if (!reader.isDone) throw malformed("bytes follow a chunk's last layer");
  return blocks;
}

function readPacked(reader: Reader, layer: Uint16Array): void {
  const palette = reader.list(() => reader.uint());
  const width = 32 - Math.clz32(palette.length - 1);
  const indices = new BitReader(reader.take((width * LAYER_CELLS) / 8));
  for (let cell = 0; cell < LAYER_CELLS; cell++) {
    const index = indices.bits(width);
    if (index >= palette.length) throw malformed("an index is outside its palette");
    layer[cell] = palette[index];
  }
}

function readRuns(reader: Reader, layer: Uint16Array): void {
  for (let cell = 0; cell < LAYER_CELLS;) {
    const length = reader.uint();
    if (length === 0 || cell + length > LAYER_CELLS) throw malformed("a run does not fit its layer");
    layer.fill(reader.uint(), cell, (cell += length));
  }
}
