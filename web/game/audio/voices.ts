/** Plays the game's sound files, a bounded number at once. */

import type { SoundType, Vec3 } from "@hexshard/sdk";
import { standing } from "../standing.ts";
import { Buffers } from "./buffers.ts";
import { audioContext, closeStream, streamOf } from "./context.ts";
import { fromListener } from "./listener.ts";

const MOST_VOICES = 32;
/** Of one sound, so that a volley does not drown all else. */
const MOST_ALIKE = 8;
/** A sound whose file takes longer than this to come is not played. */
const LATEST_MS = 3000;
/** A larger file is streamed: decoded, a few minutes of sound take a hundred megabytes. */
const LARGEST_DECODED_BYTES = 1 << 20;
/** Each stream holds one of the browser's few connections to the server. */
const MOST_STREAMS = 2;
/** Nearer than this a sound is at its loudest. */
const FULL_M = 1;

interface Voice {
  readonly type: SoundType;
  readonly place: { readonly at: Vec3; readonly panner: PannerNode } | undefined;
  stop(): void;
}

const isStreamed = ({ file }: SoundType) => file.bytes > LARGEST_DECODED_BYTES;

export class Voices {
  private readonly buffers = new Buffers();
  /** Oldest first. */
  private readonly playing = new Set<Voice>();
  /** The latest playing of each sound whose file is on its way. Earlier ones would all sound at once. */
  private readonly waiting = new Map<string, symbol>();

  /** With no `at` it is heard alike everywhere. `volume` scales the sound's own. */
  async play(type: SoundType, volume: number, at?: Vec3): Promise<void> {
    if (at && fromListener(at).length() >= type.range) return;
    const ticket = Symbol();
    this.waiting.set(type.key, ticket);
    await standing;
    const askedAt = performance.now();
    const buffer = isStreamed(type) ? undefined : await this.buffers.get(type.file);
    if (this.waiting.get(type.key) !== ticket || performance.now() - askedAt > LATEST_MS) return;
    if (buffer || isStreamed(type)) this.start(type, buffer, volume, at);
  }

  /** The listener may have moved or turned. */
  update(): void {
    for (const { place } of this.playing) {
      if (!place) continue;
      const { x, y, z } = fromListener(place.at);
      const { positionX, positionY, positionZ, context } = place.panner;
      positionX.setTargetAtTime(x, context.currentTime, 0.03);
      positionY.setTargetAtTime(y, context.currentTime, 0.03);
      positionZ.setTargetAtTime(z, context.currentTime, 0.03);
    }
  }

  stopAll(): void {
    this.waiting.clear();
    this.playing.forEach((voice) => voice.stop());
  }

  private start(
    type: SoundType,
    buffer: AudioBuffer | undefined,
    volume: number,
    at: Vec3 | undefined,
  ): void {
    this.makeRoom(MOST_ALIKE, (other) => other.key === type.key);
    if (!buffer) this.makeRoom(MOST_STREAMS, isStreamed);
    this.makeRoom(MOST_VOICES, () => true);

    const context = audioContext();
    const gain = new GainNode(context, { gain: type.volume * volume });
    const place = at && { at, panner: pannerAt(at, type.range) };
    (place ? gain.connect(place.panner) : gain).connect(context.destination);
    const playbackRate = 1 + type.pitchSpread * (2 * Math.random() - 1);
    const source = buffer
      ? new AudioBufferSourceNode(context, { buffer, playbackRate })
      : streamOf(type.file.url);
    source.connect(gain);
    const stop = () => {
      if (!this.playing.delete(voice)) return;
      if (source instanceof AudioBufferSourceNode) source.stop();
      else closeStream(source);
      (place?.panner ?? gain).disconnect();
    };
    const voice = { type, place, stop };
    this.playing.add(voice);
    if (source instanceof AudioBufferSourceNode) {
      source.onended = stop;
      source.start();
      return;
    }
    const element = Object.assign(source.mediaElement, { playbackRate, preservesPitch: false });
    element.onended = element.onerror = stop;
    const tooLate = setTimeout(stop, LATEST_MS);
    element.play().then(() => clearTimeout(tooLate), stop);
  }

  /** Stops the oldest voice of a sort that has as many as it may. */
  private makeRoom(most: number, isOfSort: (type: SoundType) => boolean): void {
    const voices = [...this.playing].filter(({ type }) => isOfSort(type));
    if (voices.length >= most) voices[0].stop();
  }
}

function pannerAt(at: Vec3, range: number): PannerNode {
  const { x, y, z } = fromListener(at);
  return new PannerNode(audioContext(), {
    distanceModel: "linear",
    refDistance: Math.min(FULL_M, range / 2),
    maxDistance: range,
    positionX: x,
    positionY: y,
    positionZ: z,
  });
}
