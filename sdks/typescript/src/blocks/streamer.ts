/** Keeps the sphere of chunks around the player loaded, nearest first, and lets go of those left behind. */

import { backoffMs } from "../backoff.js";
import type { Emit } from "../emitter.js";
import { asHexshardError } from "../error.js";
import { decodeServedChunks } from "../wire/chunk.js";
import { malformed } from "../wire/reader.js";
import type { ChunkMessage } from "../wire/server.js";
import { type Hex, type HexGrid, isSameHex, ringOf } from "../world/hex.js";
import { CHUNK_SIDE, chunkKey, chunkOf, distance, type Vec3 } from "../world/space.js";
import type { ChunkStore } from "./store.js";
import type { BlockEvents } from "./types.js";

/** The first batch is small so that the ground underfoot comes soon; so is the first after a failure. */
const FIRST_BATCH = 8;
const LARGEST_BATCH = 64;
const BATCHES_AT_ONCE = 2;
/** The sphere is worked out again when the player has moved this far. */
const SURVEY_EVERY_M = 4;
/** Chunks stay this far beyond the view distance, so that pacing about does not reload them. */
const KEEP_MARGIN_M = 24;
/** With more edits than this during its load, a chunk is simply fetched again. */
const MAX_MEANWHILE = 1024;

export interface ChunkSource {
  now(): number;
  fetch(chunks: readonly Vec3[]): Promise<Uint8Array>;
}

/** The hex that the player is in. */
export interface OwnHex {
  readonly hex: Hex;
  readonly grid: HexGrid;
}

export class Streamer {
  #survey: { centre: Vec3; radius: number } | undefined;
  #own: OwnHex | undefined;
  /** Chunks in the sphere that are missing or stale, nearest first. */
  #wanted = new Map<string, Vec3>();
  /** For each chunk on its way, the messages about it that have come since it was asked for. */
  readonly #loading = new Map<string, ChunkMessage[]>();
  #batches = 0;
  #batchSize = FIRST_BATCH;
  #failures = 0;
  #notBefore = 0;
  /** Set once the server has forbidden a chunk, as a world without free travel does with far ones. */
  #isConfined = false;
  #isStopped = false;
  #spaces = 0;

  constructor(
    private readonly store: ChunkStore,
    private readonly source: ChunkSource,
    private readonly emit: Emit<BlockEvents>,
  ) {}

  get missing(): number {
    return this.#wanted.size;
  }

  /** In metres. An owned zone has no hex. */
  follow(centre: Vec3, radius: number, own: OwnHex | undefined): void {
    if (this.#isConfined && own && this.#own && !isSameHex(own.hex, this.#own.hex)) this.#survey = undefined;
    this.#own = own;
    const last = this.#survey;
    if (last?.radius !== radius || distance(last.centre, centre) > SURVEY_EVERY_M) {
      this.#survey = { centre, radius };
      this.#plan(centre, radius);
    }
    this.#pump();
  }

  apply(message: ChunkMessage): void {
    const key = chunkKey(message.chunk);
    const meanwhile = this.#loading.get(key);
    meanwhile?.push(message);
    // The gap that this leaves marks the chunk as stale when it comes.
    if (meanwhile && meanwhile.length > MAX_MEANWHILE) this.#loading.set(key, latestOfEachPart(meanwhile));
    this.store.apply(message);
    if (this.store.chunks.get(key)?.isStale && !this.#wanted.has(key)) this.#survey = undefined;
  }

  /** Starts afresh in another space. What is still on its way from the last one is dropped when it comes. */
  restart(): void {
    this.#spaces++;
    this.#survey = undefined;
    this.#wanted.clear();
    this.#loading.clear();
    this.#batches = this.#failures = this.#notBefore = 0;
    this.#batchSize = FIRST_BATCH;
    this.#isConfined = false;
    this.store.clear();
  }

  stop(): void {
    this.#isStopped = true;
  }

  #plan(centre: Vec3, radius: number): void {
    for (const { position } of this.store.chunks.values()) {
      if (gap(centre, position) > radius + KEEP_MARGIN_M) this.store.unload(position);
    }
    const own = this.#isConfined ? this.#own : undefined;
    const needed = sphere(centre, radius).filter(
      (position) => (this.store.chunk(position)?.isStale ?? true) && (!own || isNear(position, own)),
    );
    this.#wanted = new Map(needed.map((position) => [chunkKey(position), position]));
  }

  #pump(): void {
    while (!this.#isStopped && this.#batches < BATCHES_AT_ONCE && this.source.now() >= this.#notBefore) {
      const batch = [];
      for (const [key, position] of this.#wanted) {
        if (!this.#loading.has(key) && batch.push(position) === this.#batchSize) break;
      }
      if (batch.length === 0) return;
      this.#batchSize = Math.min(this.#batchSize * 2, LARGEST_BATCH);
      void this.#load(batch);
    }
  }

  async #load(batch: Vec3[]): Promise<void> {
    const keys = batch.map(chunkKey);
    keys.forEach((key) => this.#loading.set(key, []));
    this.#batches++;
    const space = this.#spaces;
    try {
      const bytes = await this.source.fetch(batch);
      if (space !== this.#spaces) return;
      if (!this.#isStopped) this.#receive(keys, bytes);
    } catch (error) {
      if (space !== this.#spaces) return;
      const failure = asHexshardError(error);
      const isTooFar = failure.code === "forbidden" && this.#own !== undefined;
      if (isTooFar) {
        this.#isConfined = true;
        this.#survey = undefined;
      }
      this.#batchSize = FIRST_BATCH;
      this.#holdOff();
      if (!this.#isStopped && !isTooFar) this.emit("chunkError", failure);
    }
    keys.forEach((key) => this.#loading.delete(key));
    this.#batches--;
    this.#pump();
  }

  #receive(keys: string[], bytes: Uint8Array): void {
    const served = new Map(decodeServedChunks(bytes).map((chunk) => [chunkKey(chunk.position), chunk]));
    let isCurrent = true;
    for (const key of keys) {
      const chunk = served.get(key);
      if (!chunk) throw malformed(`a reply without chunk ${key}`);
      // The player may have moved on since it was asked for.
      const position = this.#wanted.get(key);
      if (!position) continue;
      this.#wanted.delete(key);
      this.store.load(chunk, this.#loading.get(key) ?? []);
      if (this.store.chunks.get(key)?.isStale) isCurrent = false;
    }
    if (isCurrent) {
      this.#failures = 0;
    } else {
      this.#survey = undefined;
      this.#holdOff();
    }
  }

  #holdOff(): void {
    this.#notBefore = this.source.now() + backoffMs(this.#failures++);
  }
}

function latestOfEachPart(messages: ChunkMessage[]): ChunkMessage[] {
  return [...new Map(messages.map((message) => [`${message.hex.q},${message.hex.r}`, message])).values()];
}

/** Whether a corner of the chunk is in the player's hex or a neighbour, which is enough for any world to serve it. */
function isNear(chunk: Vec3, { hex, grid }: OwnHex): boolean {
  const ends = (index: number) => [index * CHUNK_SIDE, (index + 1) * CHUNK_SIDE - 1];
  const owners = ends(chunk.x).flatMap((x) => ends(chunk.z).map((z) => grid.ownerOf({ x, y: 0, z })));
  return owners.some(({ q, r }) => ringOf({ q: q - hex.q, r: r - hex.r }) <= 1);
}

/** From a point to the nearest point of a chunk. */
function gap(point: Vec3, chunk: Vec3): number {
  const along = (at: number, index: number) =>
    Math.max(index * CHUNK_SIDE - at, at - (index + 1) * CHUNK_SIDE, 0);
  return Math.hypot(along(point.x, chunk.x), along(point.y, chunk.y), along(point.z, chunk.z));
}

/** The chunks that reach within `radius` of `centre`, nearest first. */
function sphere(centre: Vec3, radius: number): Vec3[] {
  const middle = chunkOf(centre);
  const span = Math.ceil(radius / CHUNK_SIDE);
  const found = [];
  for (let x = middle.x - span; x <= middle.x + span; x++) {
    for (let y = middle.y - span; y <= middle.y + span; y++) {
      for (let z = middle.z - span; z <= middle.z + span; z++) {
        const position = { x, y, z };
        const metres = gap(centre, position);
        if (metres <= radius) found.push({ position, metres });
      }
    }
  }
  return found.sort((a, b) => a.metres - b.metres).map(({ position }) => position);
}
