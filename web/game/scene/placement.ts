/** Where an entity's box is. */

import type { Pose, Vec3 } from "@hexshard/sdk";
import { Matrix4, Quaternion, Vector3 } from "three";

/** The frame whose origin is the middle of the box's floor, with the box at `floor` when it is upright. */
export function frameOf({ yaw, rotation }: Pose, floor: Vec3, height: number): Matrix4 {
  if (!rotation) return new Matrix4().makeRotationY(-yaw).setPosition(floor.x, floor.y, floor.z);
  return new Matrix4()
    .makeRotationFromQuaternion(new Quaternion(...rotation))
    .setPosition(new Vector3(0, height / 2, 0).add(floor))
    .multiply(new Matrix4().makeTranslation(0, -height / 2, 0));
}
