/** The camera's way with a vehicle: it hangs behind, and swings back there soon after the player stops looking about. */

import type { Entity, Session } from "@hexshard/sdk";
import { MathUtils, Vector3 } from "three";
import { shortWay } from "./angles.ts";

export const CHASE_PITCH = -0.3;
const LOOK_HOLD_MS = 1500;
const SHORTEST_BOOM_M = 5;
/** A greater change of height is a teleport or a fall, and is not trailed. */
const MOST_TRAIL_M = 3;

export class Chase {
  lookedAt = -Infinity;
  private height: number | undefined;

  constructor(private readonly session: Session) {
    session.on("ride", () => ([this.height, this.lookedAt] = [undefined, -Infinity]));
  }

  get vehicle(): Entity | undefined {
    return this.session.entities.get(this.session.player.ride?.vehicle ?? -1);
  }

  /** Turns the player after their vehicle, if they have one. Gives what the camera circles, and from how far. */
  advance(now: number, seconds: number): { pivot: Vector3; boom: number } | undefined {
    const { vehicle } = this;
    if (!vehicle?.type) return undefined;
    const [{ position, yaw }, { size }] = [vehicle.pose(now), vehicle.type];
    const { controls, player } = this.session;
    const isUnderWay = controls.forward !== 0 || Math.hypot(player.velocity.x, player.velocity.z) > 1;
    const isLooking = now - this.lookedAt < LOOK_HOLD_MS || (!isUnderWay && this.lookedAt > 0);
    // A mount turns where its rider looks, so there is nothing to swing back to.
    const isLeading = vehicle.type.drive === "mount" && player.ride?.seat === 0;
    if (!isLooking && !isLeading) {
      const turn = MathUtils.damp(0, shortWay(yaw - controls.yaw), 4, seconds);
      controls.yaw = MathUtils.euclideanModulo(controls.yaw + turn, 2 * Math.PI);
    }
    // The ground rises by whole blocks, which would jolt the view.
    const eased = MathUtils.damp(this.height ?? position.y, position.y, 5, seconds);
    this.height = MathUtils.clamp(eased, position.y - MOST_TRAIL_M, position.y + MOST_TRAIL_M);
    const pivot = new Vector3(
      position.x,
      Math.max(this.height + size.y + 0.8, position.y + size.y / 2),
      position.z,
    );
    return { pivot, boom: Math.max(SHORTEST_BOOM_M, Math.max(size.x, size.y, size.z) * 1.9) };
  }
}
