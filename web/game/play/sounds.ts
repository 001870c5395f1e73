/** Chooses the sound for each thing that happens: the game's own, or else a stock tone. */

import { AIR, type ChunkChange, type ItemType, type Session, type SoundType, type Vec3 } from "@hexshard/sdk";
import { audioContext, isAudioAllowed } from "../audio/context.ts";
import { fromListener } from "../audio/listener.ts";
import { Music } from "../audio/music.ts";
import { type Cue, playTone } from "../audio/tones.ts";
import { Voices } from "../audio/voices.ts";
import { onHarm } from "../harm.ts";
import { isRanged } from "../kinds.ts";
import type { Preferences } from "../preferences.ts";
import { standing } from "../standing.ts";

/** At this distance a stock tone is half as loud. */
const HALVING_M = 12;
/** One sound is not played more often, so that a volley is not a hundred voices. */
const PAUSE_MS = 30;
/** Of a larger change to a chunk, only this many cells are looked at. */
const MOST_CELLS = 64;

export class Sounds {
  private readonly voices = new Voices();
  private readonly music = new Music();
  /** By a stock tone's name, or a file's path. */
  private readonly played = new Map<string, { at: number; distance: number }>();
  private session: Session | undefined;

  constructor(private readonly preferences: Preferences) {}

  /** Plays what happens in the session, but for the player's own actions, which sound without waiting for the server. */
  follow(session: Session): void {
    this.session = session;
    session.on("sound", ({ type, position }) => this.playFile(type, 1, position));
    session.on("chat", ({ whisper }) => whisper && this.play("chat"));
    onHarm(session, ({ victim, by }) => {
      if (victim === session.player.id) this.play("hurt");
      else if (by === session.player.id) this.play("hit");
    });
    session.on("used", ({ entity, item }) => {
      const [at, type] = [session.entities.get(entity)?.pose().position, session.game.item(item)];
      if (!at) return;
      const sound = this.soundOf(type);
      if (sound) this.playFile(sound, 1, at);
      else if (isRanged(type)) this.play("shot", 1, at);
    });
    session.on("impact", ({ kind, position }) => {
      const type = session.game.projectile(kind);
      const sound = type && session.game.presentation.projectile(type.name).sound;
      if (sound) this.playFile(sound, 1, position);
      else this.play(type?.blast ? "blast" : "place", 1, position);
    });
    session.on("magazine", ({ reloadMs }) => reloadMs > 0 && this.play("click"));
    session.on("chunkChanged", (change) => this.playEdits(session, change));
    session.on("travel", () => this.voices.stopAll());
    session.on("tick", () => this.voices.update());
    void standing.then(() => this.followMusic(session));
  }

  /** A stock tone, or what the game has in its place. `share` is of its full loudness. */
  play(cue: Cue, share = 1, at?: Vec3): void {
    const sound = this.session?.game.presentation.audio.cues.get(cue);
    if (sound) return this.playFile(sound, share, at);
    const distance = at ? fromListener(at).length() : 0;
    if (!this.admit(cue, distance)) return;
    playTone(audioContext(), cue, (this.preferences.volume * share * HALVING_M) / (HALVING_M + distance));
  }

  /** The player uses an item. */
  playUse(item: ItemType | undefined): void {
    const sound = this.soundOf(item);
    if (sound) this.playFile(sound, 1);
    else this.play(isRanged(item) ? "shot" : "swing");
  }

  /** The player has placed or dug a block. One that has a sound of its own makes it as its cell changes. */
  playEdit(cue: "place" | "dig", block: number): void {
    if (!this.soundOf(this.session?.game.block(block))) this.play(cue);
  }

  /** The player strikes a block that takes time to dig. */
  playKnock(block: number): void {
    const sound = this.soundOf(this.session?.game.block(block));
    if (sound) this.playFile(sound, 0.4);
    else this.play("dig", 0.4);
  }

  private soundOf(item: ItemType | undefined): SoundType | undefined {
    return item && this.session?.game.presentation.item(item.name).sound;
  }

  private playEdits({ game, blocks }: Session, { cells, previous }: ChunkChange): void {
    if (game.presentation.sounds.size === 0) return;
    cells.slice(0, MOST_CELLS).forEach((cell, n) => {
      const block = blocks.get(cell) ?? AIR;
      const isRemoved = block === AIR || game.block(block)?.nature === "liquid";
      const sound = this.soundOf(game.block(isRemoved ? previous[n] : block));
      if (sound) this.playFile(sound, 1, { x: cell.x + 0.5, y: cell.y + 0.5, z: cell.z + 0.5 });
    });
  }

  private playFile(sound: SoundType, share: number, at?: Vec3): void {
    if (!this.admit(sound.file.path, at ? fromListener(at).length() : 0)) return;
    void this.voices.play(sound, share * this.preferences.volume, at);
  }

  /** A sound that has only just been played is played again only from much nearer. */
  private admit(name: string, distance: number): boolean {
    const [last, now] = [this.played.get(name), performance.now()];
    const isSoon = last !== undefined && now - last.at < PAUSE_MS && distance >= last.distance / 2;
    if (this.preferences.volume <= 0 || isSoon || !isAudioAllowed()) return false;
    this.played.set(name, { at: now, distance });
    return true;
  }

  private followMusic(session: Session): void {
    const update = () => {
      const { audio, sounds } = session.game.presentation;
      const { music } = session.player;
      const list = music === undefined ? audio.music : [sounds.get(music) ?? []].flat();
      const isHeard = isAudioAllowed() && session.status.state !== "closed";
      this.music.update(list, isHeard ? this.preferences.volume * this.preferences.music : 0);
    };
    session.on("tick", update);
    session.on("status", update);
  }
}
