/** How a game looks and sounds, with every name in its manifest resolved to the file or entry that it means. */

import type { Schemas } from "../api/http.js";
import type {
  ArtFile,
  GameAudio,
  ItemLook,
  ModelLook,
  ParticlesType,
  ProjectileLook,
  Sky,
  SoundType,
  Theme,
} from "./art.js";
import { type Named, rgb } from "./content.js";

type Key = string | null | undefined;

/** An entity, or `Session.player`. */
export interface Modelled {
  readonly model: string | undefined;
  readonly faction: Named | undefined;
  readonly isPlayer?: boolean;
  readonly type?: Named | undefined;
}

/** Entries for which `convert` gives nothing are left out. */
function mapOf<From, To>(
  table: Record<string, From> | undefined,
  convert: (value: From, key: string) => To | undefined,
): ReadonlyMap<string, To> {
  const map = new Map<string, To>();
  for (const [key, value] of Object.entries(table ?? {})) {
    const converted = convert(value, key);
    if (converted !== undefined) map.set(key, converted);
  }
  return map;
}

function lookUp<Value>(map: ReadonlyMap<string, Value>, key: Key): Value | undefined {
  return typeof key === "string" ? map.get(key) : undefined;
}

function optionalRgb(colour: Key): number | undefined {
  return colour ? rgb(colour) : undefined;
}

/** `iron_ore` becomes "Iron ore". */
function labelFrom(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

function skyOf({ day_length_ms = 0, minute, day, horizon, dusk, night }: Schemas["Sky"] = {}): Sky {
  return {
    dayLength: day_length_ms / 1000,
    hour: typeof minute === "number" ? minute / 60 : undefined,
    day: optionalRgb(day),
    horizon: optionalRgb(horizon),
    dusk: optionalRgb(dusk),
    night: optionalRgb(night),
  };
}

export class Presentation {
  /** By path. */
  readonly files: ReadonlyMap<string, ArtFile>;
  readonly theme: Theme;
  /** The game's `client.js`. */
  readonly clientModule: ArtFile | undefined;
  /** These three are by key. */
  readonly models: ReadonlyMap<string, ModelLook>;
  readonly sounds: ReadonlyMap<string, SoundType>;
  readonly particles: ReadonlyMap<string, ParticlesType>;
  /** Of players for whom nothing else is set. */
  readonly player: ModelLook | undefined;
  readonly audio: GameAudio;
  readonly sky: Sky;
  readonly #items: ReadonlyMap<string, ItemLook>;
  readonly #projectiles: ReadonlyMap<string, ProjectileLook>;
  readonly #kinds: ReadonlyMap<string, ModelLook>;
  readonly #factions: ReadonlyMap<string, ModelLook>;

  /** A file's URL is `filesUrl` followed by its id. */
  constructor(info: Schemas["Presentation"], filesUrl: string) {
    this.files = mapOf(info.files, ({ id, bytes }, path) => ({ path, id, bytes, url: filesUrl + id }));
    this.theme = this.#theme(info.theme);
    this.clientModule = this.file(info.client_module);
    this.models = mapOf(info.models, (model, key) => this.#model(model, key));
    this.sounds = mapOf(info.sounds, (sound, key) => {
      const { volume_percent, range_mm, pitch_spread_percent } = sound;
      const file = this.file(sound.file);
      const [volume, pitchSpread] = [volume_percent / 100, pitch_spread_percent / 100];
      return file && { key, file, volume, range: range_mm / 1000, pitchSpread };
    });
    this.particles = mapOf(info.particles, (particles, key) => this.#particles(particles, key));
    this.player = lookUp(this.models, info.player);
    this.audio = {
      music: (info.audio?.music ?? []).flatMap((key) => this.sounds.get(key) ?? []),
      cues: mapOf(info.audio?.cues, (key) => this.sounds.get(key)),
    };
    this.sky = skyOf(info.sky);
    this.#items = mapOf({ ...info.blocks, ...info.items }, (item, name) => this.#item(item, name));
    this.#projectiles = mapOf(info.projectiles, ({ sound, particles }) => ({
      sound: lookUp(this.sounds, sound),
      particles: lookUp(this.particles, particles),
    }));
    this.#kinds = mapOf(info.kinds, (key) => this.models.get(key));
    this.#factions = mapOf(info.factions, (key) => this.models.get(key));
  }

  /** By its path in the game's folder, such as `images/crate.png`. */
  file(path: Key): ArtFile | undefined {
    return lookUp(this.files, path);
  }

  /** By the name of an item or a block. */
  item(name: string): ItemLook {
    return this.#items.get(name) ?? this.#item({}, name);
  }

  projectile(name: string): ProjectileLook {
    return this.#projectiles.get(name) ?? { sound: undefined, particles: undefined };
  }

  /** The one that a script has set, or else a thing's kind's, a player's faction's or that of all players. */
  modelOf({ model, faction, isPlayer = true, type }: Modelled): ModelLook | undefined {
    const usual = isPlayer
      ? (lookUp(this.#factions, faction?.name) ?? this.player)
      : lookUp(this.#kinds, type?.name);
    return lookUp(this.models, model) ?? usual;
  }

  #theme({ tagline, logo, backdrop, font, accent, panel, text }: Schemas["Theme"] = {}): Theme {
    return {
      tagline: tagline ?? undefined,
      logo: this.file(logo),
      backdrop: this.file(backdrop),
      font: this.file(font),
      accent: optionalRgb(accent),
      panel: optionalRgb(panel),
      text: optionalRgb(text),
    };
  }

  #model(model: Schemas["ModelLook"], key: string): ModelLook {
    const { height_mm, yaw_deg = 0, hide = [], clips = {}, animations = [] } = model;
    const file = this.file(model.file);
    return {
      key,
      file,
      voxels: file ? undefined : model.file.replace(/^models\//, ""),
      links: mapOf(model.links, (path) => this.file(path)),
      height: typeof height_mm === "number" ? height_mm / 1000 : undefined,
      yaw: (yaw_deg * Math.PI) / 180,
      hand: model.hand ?? undefined,
      hide,
      clips,
      animations,
    };
  }

  #particles(particles: Schemas["ParticlesType"], key: string): ParticlesType {
    const { count, colour, end_colour, glow } = particles;
    return {
      key,
      count,
      image: this.file(particles.image),
      colour: rgb(colour),
      endColour: rgb(end_colour),
      size: particles.size_mm / 1000,
      endSize: particles.end_size_mm / 1000,
      speed: particles.speed_mm_s / 1000,
      rise: particles.rise_mm_s / 1000,
      gravity: particles.gravity_mm_s2 / 1000,
      lifetime: particles.lifetime_ms / 1000,
      radius: particles.radius_mm / 1000,
      glow,
    };
  }

  #item({ label, description, icon, model, sound, faces }: Schemas["ItemLook"], name: string): ItemLook {
    return {
      label: label ?? labelFrom(name),
      description: description ?? undefined,
      icon: this.file(icon),
      model: lookUp(this.models, model),
      sound: lookUp(this.sounds, sound),
      faces: faces?.map((path) => this.file(path)),
    };
  }
}
