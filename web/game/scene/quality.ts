/** Trades resolution, view distance, shadows and distant land for frame rate. */

import type { Preferences } from "../preferences.ts";
import type { HorizonDetail } from "./horizon/plan.ts";

export interface Level {
  /** Drawn pixels to a CSS pixel, if the screen has that many. */
  readonly pixelRatio: number;
  readonly viewDistance: number;
  readonly hasShadows: boolean;
  readonly horizon: HorizonDetail;
}

export type Gpu = "hardware" | "software";

const COARSE: HorizonDetail = { split: 0.25, stride: 2, reach: 2000 };
const MEDIUM: HorizonDetail = { split: 0.6, stride: 1, reach: 4000 };
const FINE: HorizonDetail = { split: 1, stride: 1, reach: 8000 };

const LEVELS: readonly Level[] = [
  { pixelRatio: 0.5, viewDistance: 48, hasShadows: false, horizon: COARSE },
  { pixelRatio: 0.75, viewDistance: 64, hasShadows: false, horizon: COARSE },
  { pixelRatio: 1, viewDistance: 88, hasShadows: true, horizon: MEDIUM },
  { pixelRatio: 1.5, viewDistance: 112, hasShadows: true, horizon: FINE },
  { pixelRatio: 2, viewDistance: 144, hasShadows: true, horizon: FINE },
];
const BEST = LEVELS.length - 1;
const WINDOW_MS = 1500;
/** Slower than the 30 frames a second to which a battery saver holds even a fast GPU. */
const SLOW_FRAME_MS = 38;
const FAST_FRAME_MS = 18;

/** Throws if the browser cannot draw the game at all. */
export function probeGpu(): Gpu {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) throw new Error("the game needs WebGL 2, which this browser lacks or has switched off");
  const name = gl.getParameter(
    gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
  );
  return /swiftshader|llvmpipe|software|basic render/i.test(name) ? "software" : "hardware";
}

export class Quality {
  /** The median over the last second or two. */
  frameMs: number | undefined;
  private automatic: number;
  /** A level that proved too slow is not tried again, so the picture does not flap. */
  private ceiling = BEST;
  private frames: number[] = [];
  private windowMs = 0;

  constructor(
    readonly gpu: Gpu,
    private readonly preferences: Pick<Preferences, "graphics">,
  ) {
    this.automatic = gpu === "software" ? 1 : BEST - 1;
  }

  get level(): Level {
    return LEVELS[{ auto: this.automatic, high: BEST, low: 0 }[this.preferences.graphics]];
  }

  /** Whether to draw what costs a GPU little and a software renderer much, such as smooth edges. */
  get wantsFineDetail(): boolean {
    return this.level.hasShadows || this.gpu === "hardware";
  }

  /** The median ignores the one long frame after a stall or a hidden tab. */
  countFrame(ms: number): void {
    this.frames.push(ms);
    this.windowMs += ms;
    if (this.windowMs < WINDOW_MS || this.frames.length < 5) return;
    this.frameMs = this.frames.sort((a, b) => a - b)[this.frames.length >> 1];
    [this.frames, this.windowMs] = [[], 0];
    if (this.preferences.graphics !== "auto") return;
    if (this.frameMs > SLOW_FRAME_MS) this.ceiling = this.automatic = Math.max(this.automatic - 1, 0);
    else if (this.frameMs < FAST_FRAME_MS) this.automatic = Math.min(this.automatic + 1, this.ceiling);
  }
}
