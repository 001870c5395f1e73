/** The caller's controls, and the inputs that they make. */

import type { StepControls } from "../world/movement.js";
import { clamp } from "../world/space.js";
import type { Controls } from "./types.js";

const YAW_UNITS = 65_536 / (2 * Math.PI);

export class HeldControls {
  readonly #held: Controls = { forward: 0, right: 0, yaw: 0, jump: false, run: false, lift: undefined };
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
    this.#held.yaw = yaw / YAW_UNITS;
  }

  /** For the next step. Anything that is not a number counts as 0. */
  take(): StepControls {
    const { forward, right, yaw, run, lift } = this.#held;
    const jump = Boolean(this.#held.jump) || this.#wasJumpPressed;
    this.#wasJumpPressed = false;
    const axis = (value: number) => Math.round(clamp(value, -1, 1) * 127) | 0;
    return {
      forward: axis(forward),
      right: axis(right),
      yaw: Math.round(yaw * YAW_UNITS) & 65_535,
      jump,
      run: !!run,
      lift: lift === undefined ? undefined : axis(lift),
    };
  }
}
