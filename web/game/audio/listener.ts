/**
 * Where sounds are heard from. Web Audio's own listener stays at its origin, and sounds are placed around it, since its
 * 32-bit positions are too coarse for a large world.
 */

import type { Vec3 } from "@hexshard/sdk";
import { Quaternion, Vector3 } from "three";

const position = new Vector3();
const unturn = new Quaternion();

/** `rotation` is that of a camera, which looks along its own -z. */
export function placeListener(at: Vec3, rotation: Quaternion): void {
  position.copy(at);
  unturn.copy(rotation).invert();
}

/** A point of the world as the listener has it: x to the right, y up and z behind. */
export function fromListener(point: Vec3): Vector3 {
  return new Vector3().subVectors(point, position).applyQuaternion(unturn);
}
