/** The parts of `GET /api/game` that the OpenAPI file does not describe yet. */

type Table<Value> = Record<string, Value>;
type Text = string | null;

export interface ModelInfo {
  file: string;
  links?: Table<string>;
  height_mm?: number | null;
  yaw_deg?: number;
  hand?: Text;
  hide?: string[];
  clips?: Table<string>;
  animations?: string[];
}

export interface ParticlesInfo {
  count?: number;
  image?: Text;
  colour?: string;
  end_colour?: string;
  size_mm?: number;
  end_size_mm?: number;
  speed_mm_s?: number;
  rise_mm_s?: number;
  gravity_mm_s2?: number;
  lifetime_ms?: number;
  radius_mm?: number;
  glow?: boolean;
}

export interface ItemInfo {
  label?: Text;
  description?: Text;
  icon?: Text;
  model?: Text;
  sound?: Text;
  faces?: Text[] | null;
}

export interface PresentationInfo {
  files?: Table<{ id: string; bytes: number }>;
  theme?: { [Key in "tagline" | "logo" | "backdrop" | "font" | "accent" | "panel" | "text"]?: Text };
  client_module?: Text;
  blocks?: Table<ItemInfo>;
  items?: Table<ItemInfo>;
  projectiles?: Table<{ sound?: Text; particles?: Text }>;
  kinds?: Table<string>;
  factions?: Table<string>;
  player?: Text;
  models?: Table<ModelInfo>;
  sounds?: Table<{ file: string; volume_percent?: number; range_mm?: number; pitch_spread_percent?: number }>;
  audio?: { music?: string[]; cues?: Table<string> };
  particles?: Table<ParticlesInfo>;
  sky?: {
    day_length_ms?: number;
    minute?: number | null;
    day?: Text;
    horizon?: Text;
    dusk?: Text;
    night?: Text;
  };
}

export interface CommandInfo {
  name: string;
  label: string;
  key?: Text;
  mouse?: Text;
  touch?: boolean;
  icon?: Text;
  arguments?: {
    name: string;
    label: string;
    type: string;
    optional?: boolean;
    min?: number | null;
    max?: number | null;
    options?: string[];
  }[];
}
