/** Streams a list of tracks, round and round, and fades from one list to the next. */

import type { SoundType } from "@hexshard/sdk";
import { audioContext, closeStream, streamOf } from "./context.ts";

const FADE_S = 1.5;
/** The wait after a track that could not be played. */
const RETRY_MS = 5000;

interface Track {
  readonly stream: MediaElementAudioSourceNode;
  readonly gain: GainNode;
  /** What the gain is at, or on its way to. */
  loudness: number;
}

export class Music {
  private list: readonly SoundType[] = [];
  private index = 0;
  private track: Track | undefined;
  private restsUntil = 0;

  /** Call it often. A track plays on for as long as its file is in the list. */
  update(list: readonly SoundType[], volume: number): void {
    const playing = this.list.at(this.index)?.file.id;
    if (list.at(this.index)?.file.id !== playing) {
      const index = list.findIndex(({ file }) => file.id === playing);
      if (index < 0) this.fadeOut();
      [this.index, this.restsUntil] = [Math.max(index, 0), 0];
    }
    this.list = list;
    const type = list.at(this.index);
    if (!type || volume <= 0) return this.fadeOut();
    if (performance.now() < this.restsUntil) return;
    const isNew = !this.track;
    const track = (this.track ??= this.start(type));
    track.stream.mediaElement.loop = list.length === 1;
    const loudness = type.volume * volume;
    if (loudness === track.loudness) return;
    track.loudness = loudness;
    if (!isNew) ease(track.gain, loudness, 0.1);
  }

  private start({ file }: SoundType): Track {
    const context = audioContext();
    const track = { stream: streamOf(file.url), gain: new GainNode(context, { gain: 0 }), loudness: 0 };
    track.stream.connect(track.gain).connect(context.destination);
    const next = (restMs: number) => {
      if (this.track !== track) return;
      this.fadeOut();
      [this.index, this.restsUntil] = [(this.index + 1) % this.list.length, performance.now() + restMs];
    };
    const element = track.stream.mediaElement;
    element.onended = () => next(0);
    element.onerror = () => next(RETRY_MS);
    element.onplaying = () => this.track === track && ease(track.gain, track.loudness, FADE_S);
    element.play().catch(() => next(RETRY_MS));
    return track;
  }

  private fadeOut(): void {
    const { track } = this;
    if (!track) return;
    this.track = undefined;
    ease(track.gain, 0, FADE_S);
    setTimeout(() => {
      closeStream(track.stream);
      track.gain.disconnect();
    }, FADE_S * 1000);
  }
}

/** After `seconds` the gain is within a hundredth of the way to the value. */
function ease({ gain, context }: GainNode, value: number, seconds: number): void {
  gain.setTargetAtTime(value, context.currentTime, seconds / 5);
}
