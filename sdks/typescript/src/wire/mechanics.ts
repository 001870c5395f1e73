/** What a server says of movement beyond its Welcome: the game's mechanics, and one player's adjustments. */

import { type CellBox, type Form, NATURES } from "../world/form.js";
import { DEFAULT_MODES, type Drive, type Modes, type MovementOverrides } from "../world/settings.js";
import type { Vec3 } from "../world/space.js";
import { malformed, type Reader } from "./reader.js";

/** In millimetres and steps. */
export interface Mechanics {
  readonly modes: Modes;
  /** By block, for those that are not plain cubes, air or water. */
  readonly forms: ReadonlyMap<number, Form>;
  /** The blocks that take time to dig. */
  readonly slowBlocks: ReadonlySet<number>;
  /** By id, for those that are solid or can be driven. */
  readonly kinds: ReadonlyMap<number, KindBody>;
  readonly buildReachMm: number | undefined;
}

/** With x ahead, y up and z to its right. */
export interface KindBody {
  readonly sizeMm: Vec3;
  readonly isSolid: boolean;
  readonly drive: Drive | undefined;
  /** Where its driver's feet are. */
  readonly seatMm: Vec3;
}

export interface Adjust {
  kind: "adjust";
  number: number;
  overrides: MovementOverrides;
  /** Millimetres a step. */
  impulse: Vec3;
}

export const DEFAULT_MECHANICS: Mechanics = {
  modes: DEFAULT_MODES,
  forms: new Map(),
  slowBlocks: new Set(),
  kinds: new Map(),
  buildReachMm: undefined,
};

export function mechanics(r: Reader): Mechanics {
  return {
    modes: { crouchSpeed: r.uint(), swimSpeed: r.uint(), climbSpeed: r.uint() },
    forms: new Map(r.list(() => [r.uint(), form(r)])),
    slowBlocks: new Set(r.list(() => r.uint())),
    kinds: new Map(r.list(() => [r.uint(), kindBody(r)])),
    buildReachMm: r.optionalUint(),
  };
}

export function adjust(r: Reader): Adjust {
  return {
    kind: "adjust",
    number: r.u8(),
    overrides: {
      walkSpeed: r.optionalUint(),
      runSpeed: r.optionalUint(),
      jumpSpeed: r.optionalUint(),
      gravity: r.optionalUint(),
    },
    impulse: r.vec3(),
  };
}

function form(r: Reader): Form {
  const variant = r.uint();
  const nature = NATURES.at(variant);
  if (!nature) throw malformed(`a block of nature ${variant}`);
  const first = box(r);
  return { nature, boxes: r.bool() ? [first, box(r)] : [first] };
}

function box(r: Reader): CellBox {
  return { min: r.size(), max: r.size() };
}

function kindBody(r: Reader): KindBody {
  return { sizeMm: r.size(), isSolid: r.bool(), drive: r.bool() ? drive(r) : undefined, seatMm: r.vec3() };
}

function drive(r: Reader): Drive {
  const variant = r.uint();
  if (variant > 1) throw malformed(`a drive of type ${variant}`);
  return { kind: variant === 0 ? "mount" : "vehicle", speed: r.uint() };
}
