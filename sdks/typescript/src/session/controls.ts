/** The caller's controls, and the inputs that they make. Anything that is not a number counts as 0. */

import type { StepControls } from "../world/movement.js";
import { UNITS_PER_RADIAN } from "../world/rotation.js";
import { clamp } from "../world/space.js";
import type { Controls } from "./types.js";

const UPRIGHT = 16_384;

export class HeldControls {
  readonly #held: Controls = {
    forward: 0,
    right: 0,
    yaw: 0,
    pitch: 0,
    jump: false,
    run: false,
    crouch: false,
    lift: undefined,
  };
  #wasJumpPressed = false;
  /** What the caller writes to. */
  readonly exposed: Controls;

  /** `beforeChange` takes any overdue steps, so that a late timer cannot backdate a key press or release. */
  constructor(beforeChange: () => void) {
    this.exposed = new Proxy(this.#held, {
      set: (held, name: keyof Controls, value) => {
        if (held[name] !== value) beforeChange();
        if (name === "jump" && value) this.#wasJumpPressed = true;
        return Reflect.set(held, name, value);
      },
    });
  }

  /** In 65,536ths of a turn. */
  face(yaw: number): void {
    this.#held.yaw = yaw / UNITS_PER_RADIAN;
  }

  /** In 65,536ths of a turn. */
  aim(): { yaw: number; pitch: number } {
    return {
      yaw: Math.round(this.#held.yaw * UNITS_PER_RADIAN) & 65_535,
      pitch: Math.round(clamp(this.#held.pitch * UNITS_PER_RADIAN, -UPRIGHT, UPRIGHT)) | 0,
    };
  }

  /** The rest, for the next step. */
  take(): Omit<StepControls, "yaw" | "pitch"> {
    const { forward, right, run, crouch, lift } = this.#held;
    const jump = Boolean(this.#held.jump) || this.#wasJumpPressed;
    this.#wasJumpPressed = false;
    const axis = (value: number) => Math.round(clamp(value, -1, 1) * 127) | 0;
    return {
      forward: axis(forward),
      right: axis(right),
      jump,
      run: !!run,
      crouch: !!crouch,
      lift: lift === undefined ? undefined : axis(lift),
    };
  }
}
