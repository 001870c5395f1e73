/** A loaded model, whatever its format. It faces +x with y up, in its file's own units. */

import type { Box3, BufferGeometry, Color, Matrix4, Texture } from "three";
import type { Texels } from "./texels.ts";

/** A bone's matrix takes a texel for each of its first three rows. */
export const TEXELS_PER_BONE = 3;

export interface Shape {
  surfaces: Surface[];
  /** In the idle pose, without what the hand holds. */
  bounds: Box3;
  /** Only glTF models have one. */
  rig?: Rig;
}

/** Triangles that one draw call can draw. */
export interface Surface {
  /** With the attributes that `shaders/model.vert` takes. */
  geometry: BufferGeometry;
  /** Indices into the same vertices, for each of `COARSE_LEVELS` or for none. */
  coarser: Uint32Array[];
  finish: Finish;
}

/** What of a material cannot be kept in its vertices. */
export interface Finish {
  map?: Texture;
  emission?: Color;
  emissionMap?: Texture;
  /** Pixels with less alpha are left out. */
  alphaCutoff?: number;
  isBlended?: boolean;
  isDoubleSided?: boolean;
}

/** Each is used from `distance` on, and may stray by `error`. Both are in multiples of the model's longest side. */
export const COARSE_LEVELS = [
  { distance: 8, error: 0.015 },
  { distance: 20, error: 0.05 },
];

/** Evenly spaced poses, the first at 0 and the last at `seconds`. */
export interface Clip {
  /** Where the first pose starts in `Rig.baked`. */
  first: number;
  frames: number;
  seconds: number;
  /** How far its root motion would have carried the body. */
  travel: number;
}

export interface Rig {
  readonly bones: number;
  readonly baked: Texels;
  /** The rest pose, if the model has no such clip. */
  readonly idle: Clip;
  /** The bone from which the whole body hangs. */
  readonly hips: number;
  /** `grip` is a held item's frame in the bone's space. */
  readonly hand: { bone: number; grip: Matrix4 } | undefined;
  /** What can play one clip while the legs play another: the bones marked in `has`, which hang from `waist`. */
  readonly upperBody: { waist: number; has: readonly boolean[] } | undefined;
  /** By an activity's name or the clip's own. The first call bakes it. */
  clip(name: string): Clip | undefined;
}
