/** The stock sounds. They are synthesised, so that a game needs no files. */

/** A tone that slides between two pitches, in hertz, while it dies away. */
const TONES = {
  place: { wave: "triangle", from: 240, to: 110, seconds: 0.09, gain: 0.5 },
  dig: { wave: "square", from: 130, to: 45, seconds: 0.11, gain: 0.16 },
  swing: { wave: "sine", from: 520, to: 180, seconds: 0.12, gain: 0.1 },
  hit: { wave: "square", from: 320, to: 90, seconds: 0.1, gain: 0.2 },
  hurt: { wave: "sawtooth", from: 170, to: 55, seconds: 0.24, gain: 0.28 },
  shot: { wave: "sawtooth", from: 900, to: 50, seconds: 0.13, gain: 0.3 },
  blast: { wave: "sawtooth", from: 110, to: 22, seconds: 0.7, gain: 0.6 },
  click: { wave: "square", from: 1400, to: 700, seconds: 0.03, gain: 0.1 },
  chat: { wave: "sine", from: 740, to: 880, seconds: 0.12, gain: 0.12 },
} as const;

export type Cue = keyof typeof TONES;

export function playTone(context: AudioContext, cue: Cue, volume: number): void {
  const { wave, from, to, seconds, gain } = TONES[cue];
  const [start, end] = [context.currentTime, context.currentTime + seconds];
  // A little detuning keeps a repeated sound from grating.
  const tone = new OscillatorNode(context, { type: wave, detune: Math.random() * 200 - 100 });
  tone.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
  const loudness = new GainNode(context);
  loudness.gain.setValueAtTime(gain * volume, start).exponentialRampToValueAtTime(0.001, end);
  tone.connect(loudness).connect(context.destination);
  tone.start(start);
  tone.stop(end);
}
