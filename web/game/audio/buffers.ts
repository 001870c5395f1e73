/** Decoded sounds. Each is fetched when first needed, and the least recently played make room for others. */

import type { ArtFile } from "@hexshard/sdk";
import { fetchArt } from "../fetch-art.ts";
import { audioContext } from "./context.ts";

const MOST_BYTES = 64 << 20;

interface Entry {
  readonly buffer: Promise<AudioBuffer | undefined>;
  /** 0 until it is decoded. */
  bytes: number;
}

export class Buffers {
  /** By file id, least recently played first. */
  private readonly entries = new Map<string, Entry>();

  /** Undefined if it cannot be fetched or decoded. */
  get(file: ArtFile): Promise<AudioBuffer | undefined> {
    const entry = this.entries.get(file.id) ?? { buffer: this.load(file), bytes: 0 };
    this.entries.delete(file.id);
    this.entries.set(file.id, entry);
    return entry.buffer;
  }

  private async load(file: ArtFile): Promise<AudioBuffer | undefined> {
    const blob = await fetchArt(file).catch(() => undefined);
    if (!blob) {
      // The server may be back by the next time that it is played.
      this.entries.delete(file.id);
      return undefined;
    }
    try {
      const buffer = await audioContext().decodeAudioData(await blob.arrayBuffer());
      const entry = this.entries.get(file.id);
      if (entry) entry.bytes = buffer.length * buffer.numberOfChannels * Float32Array.BYTES_PER_ELEMENT;
      this.trim();
      return buffer;
    } catch (error) {
      console.warn(`${file.path} cannot be played: ${String(error)}`);
      return undefined;
    }
  }

  private trim(): void {
    let total = [...this.entries.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    for (const [id, { bytes }] of this.entries) {
      if (total <= MOST_BYTES) return;
      if (bytes > 0) this.entries.delete(id);
      total -= bytes;
    }
  }
}
