/** Short synthesised sounds, so that there are no files to load. */

import type { Preferences } from "../preferences.ts";

/** A tone that slides between two pitches, in hertz, while it dies away. */
const SOUNDS = {
  place: { wave: "triangle", from: 240, to: 110, seconds: 0.09, gain: 0.5 },
  dig: { wave: "square", from: 130, to: 45, seconds: 0.11, gain: 0.16 },
  swing: { wave: "sine", from: 520, to: 180, seconds: 0.12, gain: 0.1 },
  hit: { wave: "square", from: 320, to: 90, seconds: 0.1, gain: 0.2 },
  hurt: { wave: "sawtooth", from: 170, to: 55, seconds: 0.24, gain: 0.28 },
  chat: { wave: "sine", from: 740, to: 880, seconds: 0.12, gain: 0.12 },
} as const;

export class Sounds {
  private context: AudioContext | undefined;

  constructor(private readonly preferences: Preferences) {}

  play(name: keyof typeof SOUNDS): void {
    if (this.preferences.volume <= 0) return;
    const context = (this.context ??= new AudioContext());
    if (context.state === "suspended") void context.resume();
    const { wave, from, to, seconds, gain } = SOUNDS[name];
    const [start, end] = [context.currentTime, context.currentTime + seconds];
    // A little detuning keeps a repeated sound from grating.
    const tone = new OscillatorNode(context, { type: wave, detune: Math.random() * 200 - 100 });
    tone.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
    const loudness = new GainNode(context);
    loudness.gain
      .setValueAtTime(gain * this.preferences.volume, start)
      .exponentialRampToValueAtTime(0.001, end);
    tone.connect(loudness).connect(context.destination);
    tone.start(start);
    tone.stop(end);
  }
}
