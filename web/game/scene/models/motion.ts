/** How a body is moving, judged from where it is drawn, since the wire carries no speeds. */

import type { Blocks, Vec3 } from "@hexshard/sdk";
import { MathUtils, Vector3 } from "three";

const DOWN = { x: 0, y: -1, z: 0 };
/** Anything faster has been teleported. Speeds are in metres a second. */
const TOP_SPEED = 60;
const LEAST_JUMP_SPEED = 1.5;
/** A body is in the air from this high, which a step is not, until it is this low. */
const [TAKE_OFF_M, LANDING_M] = [0.6, 0.1];
/** One that stays level for longer than at the top of a jump is on a ledge, on a thing, or flying. */
const LONGEST_HANG_S = 0.2;

export class Motion {
  /** Over the ground. */
  speed = 0;
  /** Upwards. */
  rise = 0;
  isBackwards = false;
  isInAir = false;
  private last: Vector3 | undefined;
  private levelFor = 0;

  advance(position: Vec3, yaw: number, seconds: number, blocks: Pick<Blocks, "raycast">): void {
    const last = (this.last ??= new Vector3().copy(position));
    const [x, y, z] = [position.x - last.x, position.y - last.y, position.z - last.z];
    last.copy(position);
    const [speed, rise] = [Math.hypot(x, z) / seconds, y / seconds];
    if (speed > TOP_SPEED) return;
    this.speed = MathUtils.damp(this.speed, speed, 14, seconds);
    this.rise = MathUtils.damp(this.rise, rise, 14, seconds);
    if (speed > 0) this.isBackwards = x * Math.cos(yaw) + z * Math.sin(yaw) < -0.3 * speed * seconds;

    const isLevel = Math.abs(rise) < LEAST_JUMP_SPEED;
    this.levelFor = isLevel ? this.levelFor + seconds : 0;
    if (isLevel && (!this.isInAir || this.levelFor > LONGEST_HANG_S)) this.isInAir = false;
    else this.isInAir = !blocks.raycast(position, DOWN, this.isInAir ? LANDING_M : TAKE_OFF_M);
  }
}
