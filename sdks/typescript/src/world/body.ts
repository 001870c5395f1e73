/** What the movement step takes, in millimetres and steps. */

import type { Vec3 } from "./space.js";

export interface StepControls {
  /** From -127 to 127. */
  readonly forward: number;
  readonly right: number;
  /** 65,536ths of a turn. */
  readonly yaw: number;
  readonly jump: boolean;
  readonly run: boolean;
  /** From -127 to 127 while flying. */
  readonly lift?: number;
  /** 65,536ths of a turn upwards. It aims, and does not affect the step. */
  readonly pitch?: number;
  /** Crouches where the game allows it, dives in a liquid, and goes down what is climbed. */
  readonly crouch?: boolean;
}

export interface Body {
  readonly position: Vec3;
  readonly velocity: Vec3;
  readonly yaw: number;
  readonly grounded: boolean;
}

export interface Movement {
  readonly walkSpeed: number;
  readonly runSpeed: number;
  readonly jumpSpeed: number;
  readonly gravity: number;
  readonly groundAcceleration: number;
  readonly airAcceleration: number;
  readonly flight: boolean;
  /** An owned zone's size in metres. Bodies stay within it. */
  readonly bounds?: Vec3;
}
