/** Where an entity's box is, and whether it is in view. */

import type { Pose, Vec3 } from "@hexshard/sdk";
import { type Camera, Frustum, Matrix4, Quaternion, Sphere, Vector3 } from "three";

/** The frame whose origin is the middle of the box's floor, with the box at `floor` when it is upright. */
export function frameOf({ yaw, rotation }: Pose, floor: Vec3, height: number): Matrix4 {
  if (!rotation) return new Matrix4().makeRotationY(-yaw).setPosition(floor.x, floor.y, floor.z);
  return new Matrix4()
    .makeRotationFromQuaternion(new Quaternion(...rotation))
    .setPosition(new Vector3(0, height / 2, 0).add(floor))
    .multiply(new Matrix4().makeTranslation(0, -height / 2, 0));
}

/** What a camera sees, as it stands now. */
export class ViewFrustum {
  private readonly frustum: Frustum;
  private readonly ball = new Sphere();

  constructor({ projectionMatrix, matrixWorldInverse }: Camera) {
    this.frustum = new Frustum().setFromProjectionMatrix(
      projectionMatrix.clone().multiply(matrixWorldInverse),
    );
  }

  reaches(centre: Vector3, radius: number): boolean {
    return this.frustum.intersectsSphere(this.ball.set(centre, radius));
  }
}
