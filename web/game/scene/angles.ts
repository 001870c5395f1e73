/** Turns, in radians. */

import { Vector3 } from "three";

export function directionOf(yaw: number, pitch: number): Vector3 {
  return new Vector3(Math.cos(yaw) * Math.cos(pitch), Math.sin(pitch), Math.sin(yaw) * Math.cos(pitch));
}

/** The same turn, as one of at most half a circle either way. */
export function shortWay(turn: number): number {
  return Math.atan2(Math.sin(turn), Math.cos(turn));
}
