/** One player or thing as a model shows it: stood on its feet, at its size, and acting out what it does. */

import type { Blocks, ModelLook, Vec3 } from "@hexshard/sdk";
import { type Color, MathUtils, Matrix4, Vector3 } from "three";
import { type Action, Animator, type Doing } from "./animator.ts";
import type { Model } from "./model.ts";
import { Motion } from "./motion.ts";
import type { Mix } from "./poses.ts";
import { TEXELS_PER_BONE } from "./shape.ts";

const FLASH_MS = 350;
const ATTACK_S = 0.6;
/** A blow that comes sooner than this after another does not start the clip again. */
const LEAST_ATTACK_GAP_MS = 350;
/** How far above a seat the hips are. */
const SEAT_M = 0.12;
/** Of a standing body's height: a crouching one's, and the hips' if the model has none to measure. */
const [CROUCHED, HIP_HEIGHT] = [1.4 / 1.8, 0.3];

export interface Role extends Omit<Doing, "motion"> {
  look: ModelLook;
  /** In metres, unless the look has its own. */
  height: number;
  /** A player's model is moved as a whole to show what it has no clip for. */
  isPlayer: boolean;
  isHolding?: boolean;
  tint?: Color;
}

/** From a model's space to that of a body whose feet are at the origin. */
function footing({ shape: { bounds }, size }: Model, { yaw, animations }: ModelLook, scale: number): Matrix4 {
  const feet = bounds.getCenter(new Vector3()).setY(bounds.min.y);
  // A character's origin is between its feet, however far a tail or a shield sticks out.
  const isNearMiddle = Math.abs(feet.x) < size.x / 3 && Math.abs(feet.z) < size.z / 3;
  if (animations.length > 0 && isNearMiddle) feet.set(0, feet.y, 0);
  const frame = new Matrix4().makeRotationY(-yaw).scale(new Vector3(scale, scale, scale));
  return frame.setPosition(feet.negate().applyMatrix4(frame));
}

export class Actor {
  digsUntil = -Infinity;
  private readonly motion = new Motion();
  private readonly attack: Action = { name: "attack", at: -Infinity, longestSeconds: ATTACK_S };
  private readonly asked: Action = { name: "", at: -Infinity, longestSeconds: Infinity };
  private readonly hurt: Action = { name: "hurt", at: -Infinity, longestSeconds: ATTACK_S };
  private readonly actions = [this.attack, this.asked, this.hurt];
  private animator: Animator | undefined;
  private drawnAt: number | undefined;
  /** From 0 to 1, how far a model with no clip for it has fallen or crouched. */
  private readonly taken = { fallen: 0, crouched: 0 };

  constructor(private readonly id: number) {}

  /** Times are by `performance.now()`. */
  strike(at: number): void {
    if (at - this.attack.at >= LEAST_ATTACK_GAP_MS) this.attack.at = at;
  }

  flinch(at: number): void {
    this.hurt.at = at;
  }

  play(name: string, at: number): void {
    Object.assign(this.asked, { name, at });
  }

  /** Call it in every frame, in view or not. */
  follow(position: Vec3, yaw: number, seconds: number, blocks: Pick<Blocks, "raycast">): void {
    this.motion.advance(position, yaw, seconds, blocks);
  }

  /** `frame` has the feet at its origin and +x ahead. Returns the frame of what the hand holds, if anything. */
  draw(model: Model, frame: Matrix4, role: Role, now: number): Matrix4 | undefined {
    const seconds = Math.max(now - (this.drawnAt ?? now), 0) / 1000;
    this.drawnAt = now;
    if (now < this.digsUntil && now - this.attack.at > ATTACK_S * 1000) this.strike(now);
    const { rig } = model.shape;
    const height = role.look.height ?? role.height;
    // A flat model has no height to go by.
    const scale = height / (model.size.y > model.longestSide / 1000 ? model.size.y : model.longestSide);
    // Multiples of the golden ratio spread neighbouring ids evenly.
    if (this.animator?.rig !== rig) this.animator = rig && new Animator(rig, (this.id * 0.618034) % 1);
    const doing = { ...role, motion: this.motion };
    const mix = this.animator?.advance(doing, this.actions, now, seconds, { height, scale });

    const flash = 0.75 * MathUtils.clamp(1 - (now - this.hurt.at) / FLASH_MS, 0, 1);
    const body = frame.clone();
    if (flash > 0)
      body.multiply(new Matrix4().makeRotationZ((flash * 0.3) / Math.max(model.longestSide * scale, 1.5)));
    if (role.isPlayer) this.improvise(body, model, role, mix, { now, seconds, height, scale });
    const { tint, isHolding } = role;
    const hand = model.add(footing(model, role.look, scale).premultiply(body), {
      mix,
      flash,
      tint,
      isHolding,
    });
    if (!isHolding) return undefined;
    const beside = new Vector3(0.15, height * 0.45, Math.min((model.size.z * scale) / 2, height * 0.3));
    return unscaled(
      hand ?? body.multiply(new Matrix4().makeRotationZ(-0.9 - this.lunge(now)).setPosition(beside)),
    );
  }

  /** From 0 to 1 and back, in the first half of an attack. */
  private lunge(now: number): number {
    return Math.sin(Math.PI * MathUtils.clamp((now - this.attack.at) / (ATTACK_S * 500), 0, 1));
  }

  private improvise(
    body: Matrix4,
    model: Model,
    { isDead, isSeated, stance }: Role,
    mix: Mix | undefined,
    { now, seconds, height, scale }: { now: number; seconds: number; height: number; scale: number },
  ): void {
    const { taken, motion } = this;
    const shown = this.animator?.activity ?? "idle";
    taken.fallen = isDead && shown !== "die" ? MathUtils.damp(taken.fallen, 1, 9, seconds) : 0;
    const isCrouching = stance === "crouching" && shown !== "crouch" && !isDead;
    taken.crouched = MathUtils.damp(taken.crouched, Number(isCrouching), 12, seconds);
    const isGliding = shown === "idle" && !isSeated && !isDead;
    const hop = isGliding ? Math.abs(Math.sin(now / 110)) * Math.min(motion.speed, 4) * 0.02 : 0;
    const lunge = this.lunge(now) > 0.01 && !model.shape.rig?.clip("attack") ? this.lunge(now) : 0;
    const swimming = stance === "swimming" && shown !== "swim" ? Math.min(motion.speed / 4, 0.7) : 0;
    const sunk = isSeated ? this.seatDepth(model, mix, height, scale) : 0;
    body.multiply(
      new Matrix4()
        .makeRotationZ((taken.fallen * Math.PI) / 2 - lunge * 0.3 - swimming)
        .scale(new Vector3(1, MathUtils.lerp(1, CROUCHED, taken.crouched), 1))
        .setPosition(0, hop + taken.fallen * model.size.x * scale * 0.4 - sunk, 0),
    );
  }

  /** How far the body sinks to have its hips on the level of the seat. */
  private seatDepth(
    { shape: { rig, bounds } }: Model,
    mix: Mix | undefined,
    height: number,
    scale: number,
  ): number {
    const guess = this.animator?.activity === "sit" ? 0 : height * HIP_HEIGHT;
    if (!rig || !mix) return guess;
    const hipsIn = (first: number) =>
      (rig.baked.getMatrix(first + rig.hips * TEXELS_PER_BONE, new Matrix4()).elements[13] - bounds.min.y) *
      scale;
    // A body that hangs from a node on the floor has no hips to measure.
    if (hipsIn(rig.idle.first) < height * 0.1) return guess;
    return hipsIn(mix.base.clip.first) - SEAT_M;
  }
}

/** Items keep their own size, whatever that of the hand. */
function unscaled(frame: Matrix4): Matrix4 {
  const turned = new Matrix4().extractRotation(frame).copyPosition(frame);
  return turned.determinant() < 0 ? turned.scale(new Vector3(1, 1, -1)) : turned;
}
