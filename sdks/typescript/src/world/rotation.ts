/** Angles and quaternions, for drawing. The movement step uses none of it. */

/** Of unit length, as `[x, y, z, w]`. Unrotated, a thing has its length along +x. */
export type Quaternion = readonly [x: number, y: number, z: number, w: number];

/** The wire's yaws and pitches are 65,536ths of a turn. */
export const UNITS_PER_RADIAN = 65_536 / (2 * Math.PI);

/** The shorter turn from one yaw to another. */
export function turnBetween(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

/** From the `rotation` property, whose 52 bits are too many for bit operators. */
export function unpackRotation(bits: number): Quaternion {
  const part = (index: number) => (Math.floor(bits / 8192 ** index) % 8192) - 4096;
  return normalised([part(0), part(1), part(2), part(3)]);
}

/** By the shorter way round. */
export function mixRotations(from: Quaternion, to: Quaternion, share: number): Quaternion {
  const sign = from.reduce((dot, part, index) => dot + part * to[index], 0) < 0 ? -1 : 1;
  const part = (index: number) => from[index] * (1 - share) + sign * to[index] * share;
  return normalised([part(0), part(1), part(2), part(3)]);
}

/** The rotation, and then a turn about the upright from +x towards +z. */
export function yawed([x, y, z, w]: Quaternion, yaw: number): Quaternion {
  const [cos, sin] = [Math.cos(yaw / 2), Math.sin(yaw / 2)];
  return [cos * x - sin * z, cos * y - sin * w, cos * z + sin * x, cos * w + sin * y];
}

function normalised([x, y, z, w]: Quaternion): Quaternion {
  const length = Math.hypot(x, y, z, w);
  return length > 0 ? [x / length, y / length, z / length, w / length] : [0, 0, 0, 1];
}
