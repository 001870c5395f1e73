/** Short synthesised sounds, so that there are no files to load. */

import type { Session, Vec3 } from "@hexshard/sdk";
import { onHarm } from "../harm.ts";
import { isRanged } from "../kinds.ts";
import type { Preferences } from "../preferences.ts";

/** A tone that slides between two pitches, in hertz, while it dies away. */
const SOUNDS = {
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
/** At this distance a sound is half as loud. */
const HALVING_M = 12;
/** One sound is not played more often, so that a volley is not a hundred oscillators. */
const PAUSE_MS = 30;

export class Sounds {
  private context: AudioContext | undefined;
  private readonly playedAt = new Map<string, number>();

  constructor(private readonly preferences: Preferences) {}

  /** Plays what happens in the session, but for the player's own deeds, which sound without waiting for the server. */
  follow(session: Session): void {
    const from = ({ x, y, z }: Vec3) => {
      const ear = session.player.position;
      return HALVING_M / (HALVING_M + Math.hypot(x - ear.x, y - ear.y, z - ear.z));
    };
    session.on("chat", ({ whisper }) => whisper && this.play("chat"));
    onHarm(session, ({ victim, by }) => {
      if (victim === session.player.id) this.play("hurt");
      else if (by === session.player.id) this.play("hit");
    });
    session.on("used", ({ entity, item }) => {
      const user = session.entities.get(entity);
      if (user && isRanged(session.game.item(item))) this.play("shot", from(user.pose().position));
    });
    session.on("impact", ({ kind, position }) =>
      this.play(session.game.projectile(kind)?.blast ? "blast" : "place", from(position)),
    );
    session.on("magazine", ({ reloadMs }) => reloadMs > 0 && this.play("click"));
  }

  /** `share` is of its full loudness. */
  play(name: keyof typeof SOUNDS, share = 1): void {
    const isSoon = performance.now() - (this.playedAt.get(name) ?? -Infinity) < PAUSE_MS;
    if (this.preferences.volume <= 0 || isSoon) return;
    this.playedAt.set(name, performance.now());
    const context = (this.context ??= new AudioContext());
    if (context.state === "suspended") void context.resume();
    const { wave, from, to, seconds, gain } = SOUNDS[name];
    const [start, end] = [context.currentTime, context.currentTime + seconds];
    // A little detuning keeps a repeated sound from grating.
    const tone = new OscillatorNode(context, { type: wave, detune: Math.random() * 200 - 100 });
    tone.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
    const loudness = new GainNode(context);
    loudness.gain
      .setValueAtTime(gain * share * this.preferences.volume, start)
      .exponentialRampToValueAtTime(0.001, end);
    tone.connect(loudness).connect(context.destination);
    tone.start(start);
    tone.stop(end);
  }
}
