/** Bakes a model's clips into poses, each when it is first played. */

import type { ModelLook } from "@hexshard/sdk";
import { type AnimationClip, Matrix4, type Object3D, Vector3 } from "three";
import { type Clip, type Rig, TEXELS_PER_BONE } from "../models/shape.ts";
import { MOST_TEXELS, Texels } from "../models/texels.ts";
import { ancestry, type Skeleton } from "./skeleton.ts";

const FRAMES_PER_SECOND = 30;
/** A longer clip is sampled less often. */
const MOST_FRAMES = 600;
/** How far a dying body may fall from where it stood, in multiples of the model's longest side. */
const LONGEST_FALL = 0.5;

export interface Anatomy {
  /** The model's longest side. */
  length: number;
  hips: Object3D;
  hand: { node: Object3D; grip: Matrix4 } | undefined;
  waist: Object3D | undefined;
}

export class BakingRig implements Rig {
  readonly baked = new Texels();
  readonly bones: number;
  readonly idle: Clip;
  readonly hips: number;
  readonly hand: Rig["hand"];
  readonly upperBody: Rig["upperBody"];
  private readonly length: number;
  private readonly activities: ReadonlyMap<string, string>;
  private readonly clips = new Map<string, Clip | undefined>();

  constructor(
    private readonly skeleton: Skeleton,
    private readonly animations: readonly AnimationClip[],
    activities: ModelLook["clips"],
    { length, hips, hand, waist }: Anatomy,
  ) {
    this.length = length;
    this.activities = new Map(Object.entries(activities));
    this.hips = skeleton.bone(hips);
    this.hand = hand && { bone: skeleton.bone(hand.node), grip: hand.grip };
    this.upperBody = waist && {
      waist: skeleton.bone(waist),
      has: skeleton.bones.map(({ node }) => ancestry(node).includes(waist)),
    };
    this.bones = skeleton.bones.length;
    this.idle = this.clip("idle") ?? this.bake(undefined, 1);
  }

  clip(name: string): Clip | undefined {
    const own = this.activities.get(name) ?? name;
    if (!this.clips.has(own)) this.clips.set(own, this.bakeNamed(own));
    return this.clips.get(own);
  }

  private bakeNamed(name: string): Clip | undefined {
    const animation = this.animations.find((each) => each.name === name);
    if (!animation) return undefined;
    const room = Math.floor((MOST_TEXELS - this.baked.length) / (this.bones * TEXELS_PER_BONE));
    const frames = Math.min(Math.ceil(Math.max(animation.duration, 0) * FRAMES_PER_SECOND) + 1, MOST_FRAMES);
    if (frames <= room) return this.bake(animation, frames);
    console.warn(`The clip ${name} cannot be played: its model has no room for more poses`);
    return undefined;
  }

  private bake(animation: AnimationClip | undefined, frames: number): Clip {
    const seconds = frames > 1 ? (animation?.duration ?? 0) : 0;
    const phases = Array.from({ length: frames }, (_, n) => n / Math.max(frames - 1, 1));
    const times = phases.map((phase) => phase * seconds);
    const poses = this.skeleton.sample(animation, times, () => this.skeleton.matrices());
    const path = poses.map((pose) => new Vector3().setFromMatrixPosition(pose[this.hips]));
    const travel = path[frames - 1].clone().sub(path[0]);
    const first = this.baked.reserve(frames * this.bones * TEXELS_PER_BONE);
    poses.forEach((pose, frame) => {
      const back = new Matrix4().makeTranslation(
        this.drift(animation, travel, phases[frame], path[frame]).negate(),
      );
      pose.forEach((matrix, bone) =>
        this.baked.setMatrix(first + (frame * this.bones + bone) * TEXELS_PER_BONE, matrix.premultiply(back)),
      );
    });
    return { first, frames, seconds, travel: Math.hypot(travel.x, travel.z) };
  }

  /** The root motion to take out of one pose, since only the game moves the body. Sway stays in. */
  private drift(
    animation: AnimationClip | undefined,
    travel: Vector3,
    phase: number,
    hips: Vector3,
  ): Vector3 {
    const is = (activity: string) =>
      animation !== undefined &&
      animation.name === this.activities.get(activity) &&
      animation.name !== this.activities.get("idle");
    const drift = travel.clone().setY(is("climb") ? travel.y : 0);
    if (is("die")) drift.setLength(Math.max(drift.length() - LONGEST_FALL * this.length, 0));
    drift.multiplyScalar(phase);
    if (!is("jump")) return drift;
    const standing = this.baked.getMatrix(this.idle.first + this.hips * TEXELS_PER_BONE, new Matrix4());
    return drift.setY(Math.max(hips.y - standing.elements[13], 0));
  }
}
