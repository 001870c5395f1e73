/** A game's art and how it is used, in metres, seconds and radians. Colours are `0xRRGGBB`. */

/** A file of the game's folder. Its `url` needs no login, and what is there never changes. */
export interface ArtFile {
  /** Such as `images/crate.png`. */
  readonly path: string;
  /** The SHA-256 of its content. */
  readonly id: string;
  readonly bytes: number;
  readonly url: string;
}

export interface Theme {
  readonly tagline: string | undefined;
  readonly logo: ArtFile | undefined;
  /** Behind the title screen. */
  readonly backdrop: ArtFile | undefined;
  readonly font: ArtFile | undefined;
  /** Of buttons and highlights. */
  readonly accent: number | undefined;
  /** Of windows and HUD plates. */
  readonly panel: number | undefined;
  readonly text: number | undefined;
}

/** What a model may be seen doing with no word from a script. */
export type Activity =
  "idle" | "walk" | "run" | "jump" | "attack" | "hurt" | "die" | "sit" | "swim" | "climb" | "crouch";

export interface ModelLook {
  readonly key: string;
  /** Of a glTF model. */
  readonly file: ArtFile | undefined;
  /** Of a `.vox` model: its name for `Client.model`. */
  readonly voxels: string | undefined;
  /** By each URI as the glTF writes it. Beside `data:` URIs, these are all that the model may load. */
  readonly links: ReadonlyMap<string, ArtFile>;
  /** Of a held item, its longest side. */
  readonly height: number | undefined;
  /** Added to its facing. */
  readonly yaw: number;
  /** The node that holds items. */
  readonly hand: string | undefined;
  /** The nodes that are not drawn. */
  readonly hide: readonly string[];
  /** The name of each activity's clip. */
  readonly clips: { readonly [Key in Activity]?: string };
  /** The names of all its clips. */
  readonly animations: readonly string[];
}

export interface SoundType {
  readonly key: string;
  readonly file: ArtFile;
  /** From 0 to 1. */
  readonly volume: number;
  /** Where it has faded to nothing. */
  readonly range: number;
  /** Each playing is up to this share higher or lower. */
  readonly pitchSpread: number;
}

export interface GameAudio {
  /** Played in order, round and round. */
  readonly music: readonly SoundType[];
  /** What replaces each stock tone, by its name: `place`, `hurt` and so on. */
  readonly cues: ReadonlyMap<string, SoundType>;
}

/** One burst. Each particle's colour and size run from the first value to the second over its lifetime. */
export interface ParticlesType {
  readonly key: string;
  readonly count: number;
  /** Without one they are small squares. */
  readonly image: ArtFile | undefined;
  readonly colour: number;
  readonly endColour: number;
  readonly size: number;
  readonly endSize: number;
  /** In every direction. */
  readonly speed: number;
  /** A speed that is added upwards. */
  readonly rise: number;
  readonly gravity: number;
  readonly lifetime: number;
  /** Of the ball that they start in. */
  readonly radius: number;
  /** Whether they are drawn unlit. */
  readonly glow: boolean;
}

export interface Sky {
  /** At 0 the sun stands still. */
  readonly dayLength: number;
  /** Where it stands then, from 0 to 24. */
  readonly hour: number | undefined;
  readonly day: number | undefined;
  readonly horizon: number | undefined;
  readonly dusk: number | undefined;
  readonly night: number | undefined;
}

/** Of an item or a block. */
export interface ItemLook {
  /** The game's, or else one made from the name. */
  readonly label: string;
  readonly description: string | undefined;
  readonly icon: ArtFile | undefined;
  /** In the hand. */
  readonly model: ModelLook | undefined;
  /** On using an item, and on placing or digging a block. */
  readonly sound: SoundType | undefined;
  /** A textured block's, in the order +x, -x, +y, -y, +z, -z. */
  readonly faces: readonly (ArtFile | undefined)[] | undefined;
}

/** Of its impact. */
export interface ProjectileLook {
  readonly sound: SoundType | undefined;
  readonly particles: ParticlesType | undefined;
}
