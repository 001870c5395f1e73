/** Finds and blends baked poses. */

import { type Clip, type Rig, TEXELS_PER_BONE } from "./shape.ts";
import type { Texels } from "./texels.ts";

const NUMBERS_PER_BONE = TEXELS_PER_BONE * 4;
/** Where a bone's x, y and z are among its numbers. */
const TRANSLATION = [3, 7, 11];

/** A point in a clip. */
export interface Playhead {
  clip: Clip;
  /** From 0 to 1. */
  phase: number;
}

/** All that an instance plays at one moment. Shares are from 0 to 1. */
export interface Mix {
  base: Playhead;
  /** The base that it is fading from. */
  previous?: Playhead & { share: number };
  /** Played over the base. The legs take only `legs` of its share, so that they can keep walking. */
  action?: Playhead & { share: number; legs: number };
}

/** The first texel of the one baked pose that is most like the mix. */
export function nearestPose(rig: Rig, { base, action }: Mix): number {
  const { clip, phase } = action && action.share > 0.5 ? action : base;
  return clip.first + Math.round(phase * (clip.frames - 1)) * rig.bones * TEXELS_PER_BONE;
}

/** Adds the mix's exact pose to `poses`, and returns its first texel. */
export function blendPose(rig: Rig, { base, previous, action }: Mix, poses: Texels): number {
  const first = poses.reserve(rig.bones * TEXELS_PER_BONE);
  const pose = poses.numbers.subarray(first * 4, poses.length * 4).fill(0);
  lerpTowards(pose, rig, base, 1);
  if (previous) lerpTowards(pose, rig, previous, previous.share);
  if (action) overlay(pose, rig, action);
  return first;
}

function lerpTowards(pose: Float32Array, rig: Rig, { clip, phase }: Playhead, share: number): void {
  const { numbers } = rig.baked;
  const frame = Math.floor(phase * (clip.frames - 1));
  const between = phase * (clip.frames - 1) - frame;
  const from = clip.first * 4 + frame * pose.length;
  const to = between > 0 ? from + pose.length : from;
  for (let n = 0; n < pose.length; n++) {
    const value = numbers[from + n] + (numbers[to + n] - numbers[from + n]) * between;
    pose[n] += (value - pose[n]) * share;
  }
}

function overlay(pose: Float32Array, rig: Rig, action: NonNullable<Mix["action"]>): void {
  if (!rig.upperBody) return lerpTowards(pose, rig, action, action.share);
  const { waist, has } = rig.upperBody;
  const acted = new Float32Array(pose.length);
  lerpTowards(acted, rig, action, 1);
  // The upper body is moved to where the legs have the waist.
  const gaps = TRANSLATION.map(
    (at) => pose[waist * NUMBERS_PER_BONE + at] - acted[waist * NUMBERS_PER_BONE + at],
  );
  for (let bone = 0; bone < rig.bones; bone++) {
    const start = bone * NUMBERS_PER_BONE;
    if (has[bone]) TRANSLATION.forEach((at, axis) => (acted[start + at] += gaps[axis] * (1 - action.legs)));
    const share = action.share * (has[bone] ? 1 : action.legs);
    for (let n = start; n < start + NUMBERS_PER_BONE; n++) pose[n] += (acted[n] - pose[n]) * share;
  }
}
