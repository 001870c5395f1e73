/** The settings of movement that go beside a game's `Movement`. Speeds are millimetres a step. */

import type { Movement } from "./body.js";

/** The ways of moving that a game allows. A speed of 0 turns one off. */
export interface Modes {
  readonly crouchSpeed: number;
  readonly swimSpeed: number;
  readonly climbSpeed: number;
}

export const DEFAULT_MODES: Modes = { crouchSpeed: 0, swimSpeed: 0, climbSpeed: 150 };

/** One player's own settings, in place of the game's. */
export interface MovementOverrides {
  readonly walkSpeed?: number;
  readonly runSpeed?: number;
  readonly jumpSpeed?: number;
  readonly gravity?: number;
}

export function applyOverrides(overrides: MovementOverrides, game: Movement): Movement {
  return {
    ...game,
    walkSpeed: overrides.walkSpeed ?? game.walkSpeed,
    runSpeed: overrides.runSpeed ?? game.runSpeed,
    jumpSpeed: overrides.jumpSpeed ?? game.jumpSpeed,
    gravity: overrides.gravity ?? game.gravity,
  };
}

/**
 * How a thing answers its driver's controls. A mount moves as a player does. For a vehicle, `forward` is the
 * throttle, `right` the wheel and `jump` the brake.
 */
export interface Drive {
  readonly kind: "mount" | "vehicle";
  readonly speed: number;
}

/** In the order of their numbers on the wire. */
export const STANCES = ["standing", "crouching", "swimming", "climbing"] as const;

/** How a body is moving. */
export type Stance = (typeof STANCES)[number];

/** Of a player. */
export function heightMm(stance: Stance): number {
  return stance === "crouching" ? 1400 : 1800;
}

export function eyeHeightMm(stance: Stance): number {
  return heightMm(stance) - 180;
}
