/** A blocky person: what they wear and how they move. They face +x, with their right hand at +z. */

import { BODY, type Game, type ItemType, type Stance, type Vec3 } from "@hexshard/sdk";
import { Color, MathUtils, Matrix4, Vector3 } from "three";
import { isRanged } from "../kinds.ts";
import { shortWay } from "./angles.ts";
import type { Boxes, Triple } from "./boxes.ts";

const SKINS = [0xf6d0b0, 0xe8b58c, 0xc98e62, 0x9c6844, 0x70492f];
const HAIRS = [0x2b2118, 0x5a3a1e, 0xc9a04a, 0x9c3f1e, 0x1d1f2a, 0xd8d8dc];
const TROUSERS = [0x2f3c5c, 0x3d3a38, 0x4c5b3a, 0x5c4632];
const [DARK, WHITE, HURT] = [0x22242c, 0xffffff, 0xff2a1a].map((colour) => new Color(colour));
const SWING_MS = 280;
const RECOIL_MS = 220;
const FLASH_MS = 350;
/** How far the hips sink to sit on the level of the feet. */
const SITTING_M = 0.6;
const MOST_HEAD_TURN = 1.2;
const HIP_M = 0.72;
/** How far the legs and the trunk of one who crouches tilt, which brings their head down by about 0.4 m. */
const [CROUCH_LEGS, CROUCH_TRUNK] = [0.95, 0.55];

/** From a name, so that a player looks the same to everyone and on every visit. */
function outfitOf(name: string) {
  const dice = [...name].reduce(
    (hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1) >>> 3,
    7,
  );
  const pick = (colours: number[], shift: number) => new Color(colours[(dice >> shift) % colours.length]);
  const shirt = new Color().setHSL((dice >> 12) / 97, 0.7, 0.54);
  return { shirt, skin: pick(SKINS, 3), hair: pick(HAIRS, 7), trousers: pick(TROUSERS, 20) };
}

function joint(parent: Matrix4, at: Triple, angle: number): Matrix4 {
  return new Matrix4()
    .makeRotationZ(angle)
    .setPosition(...at)
    .premultiply(parent);
}

export interface Posture {
  /** Relative to the floating origin. */
  feet: Vector3;
  yaw: number;
  pitch: number;
  /** The item in their hand. */
  held: number | undefined;
  /** The way that their vehicle faces, if they sit in one. Then only their head follows `yaw`. */
  seatYaw?: number;
}

export class Figure {
  readonly outfit: ReturnType<typeof outfitOf>;
  private readonly ownShirt: Color;
  swungAt = -Infinity;
  hurtAt = -Infinity;
  digsUntil = -Infinity;
  private firedAt = -Infinity;
  /** How far they have taken each stance, from 0 to 1. */
  private readonly taken = { crouching: 0, swimming: 0, climbing: 0 };
  private last: Vector3 | undefined;
  private stride = 0;
  private pace = 0;
  private fallen = 0;

  constructor(name: string) {
    this.outfit = outfitOf(name);
    this.ownShirt = this.outfit.shirt.clone();
  }

  /** In a faction's colour, or in their own clothes. */
  dress(colour: number | undefined): void {
    this.outfit.shirt.set(colour ?? this.ownShirt);
  }

  use(item: ItemType | undefined): void {
    if (isRanged(item)) this.firedAt = performance.now();
    else this.swungAt = performance.now();
  }

  /** When they last struck or fired. */
  get attackedAt(): number {
    return Math.max(this.swungAt, this.firedAt);
  }

  /** From 1 at a shot back to 0. */
  recoil(now: number): number {
    return MathUtils.clamp(1 - (now - this.firedAt) / RECOIL_MS, 0, 1) ** 2;
  }

  /** From 0 at rest to 1 at the height of a blow. */
  swing(now: number): number {
    if (now < this.digsUntil) return Math.abs(Math.sin((Math.PI * (this.digsUntil - now)) / SWING_MS));
    return Math.sin(Math.PI * MathUtils.clamp((now - this.swungAt) / SWING_MS, 0, 1));
  }

  /** From -1 to 1 and back with every two steps, fading to 0 at a standstill. */
  get gait(): number {
    return Math.sin(this.stride) * this.pace;
  }

  advance(position: Vec3, stance: Stance, isDead: boolean, seconds: number): void {
    for (const name of ["crouching", "swimming", "climbing"] as const) {
      this.taken[name] = MathUtils.damp(this.taken[name], Number(stance === name && !isDead), 12, seconds);
    }
    const step = new Vector3().subVectors(position, this.last ?? position);
    const moved = Math.hypot(step.x, step.z, stance === "climbing" ? step.y : 0);
    this.last = (this.last ?? new Vector3()).copy(position);
    this.stride += moved * 2.2;
    this.pace = MathUtils.damp(this.pace, Math.min(moved / seconds / 5, 1.1), 10, seconds);
    this.fallen = isDead ? MathUtils.damp(this.fallen, 1, 9, seconds) : 0;
  }

  /** Returns the frame of what their hand holds, if anything. */
  draw(
    boxes: Boxes,
    { feet, yaw, pitch, held, seatYaw }: Posture,
    now: number,
    game: Game,
  ): Matrix4 | undefined {
    const flash = 0.75 * MathUtils.clamp(1 - (now - this.hurtAt) / FLASH_MS, 0, 1);
    const box = (frame: Matrix4, centre: Triple, size: Triple, colour: Color) =>
      boxes.add(frame, centre, size, flash > 0 ? colour.clone().lerp(HURT, flash) : colour);
    const { shirt, skin, hair, trousers } = this.outfit;
    const { crouching, swimming, climbing } = this.taken;
    const [isSeated, isAiming] = [seatYaw !== undefined, isRanged(game.item(held)) && this.fallen === 0];
    const gait = isSeated ? 0 : this.gait;
    const turn = shortWay(yaw - (seatYaw ?? yaw));
    const ground = new Matrix4().makeRotationY(-(seatYaw ?? yaw)).setPosition(feet);
    const body = joint(
      ground,
      [0, isSeated ? -SITTING_M : this.fallen * 0.2, 0],
      (this.fallen * Math.PI) / 2 + flash * 0.2,
    );
    // A swimmer treads water upright, and lies flatter the faster they go.
    const glide = swimming * Math.min(0.25 + this.pace * 2, 1.2);
    const squat = crouching * CROUCH_LEGS;
    const hips = joint(body, [-0.2 * crouching, HIP_M * Math.cos(squat) + glide * 0.3, 0], -glide);
    const lean = glide + crouching * CROUCH_TRUNK;
    const trunk = joint(hips, [0, 0, 0], glide - lean);
    if (isAiming) trunk.multiply(new Matrix4().makeRotationY(-turn));

    box(trunk, [0, 0.32, 0], [0.27, 0.6, 0.48], shirt);
    box(trunk, [0, 0.01, 0], [0.28, 0.07, 0.49], DARK);
    const head = joint(trunk, [0, BODY.height - 0.46 - HIP_M, 0], pitch * 0.6 + lean * 0.8);
    const glance = isAiming ? 0 : MathUtils.clamp(turn, -MOST_HEAD_TURN, MOST_HEAD_TURN);
    if (isSeated) head.multiply(new Matrix4().makeRotationY(-glance));
    box(head, [0, 0.21, 0], [0.42, 0.42, 0.42], skin);
    box(head, [0, 0.4, 0], [0.46, 0.13, 0.46], hair);
    box(head, [-0.12, 0.23, 0], [0.22, 0.24, 0.455], hair);
    let hand: Matrix4 | undefined;
    for (const side of [-1, 1]) {
      box(head, [0.21, 0.22, side * 0.105], [0.012, 0.07, 0.11], WHITE);
      box(head, [0.21, 0.22, side * 0.08], [0.02, 0.072, 0.062], DARK);
      const stroke = Math.sin(now / 220) * side;
      const holds = side > 0 && held !== undefined;
      let raised = isSeated ? 0.9 : -side * gait * (holds ? 0.3 : 0.8) + (holds ? 0.5 : 0) + squat * 0.7;
      raised = MathUtils.lerp(raised, 2 + stroke * 0.8, swimming);
      raised = MathUtils.lerp(raised, 2.5 + side * gait * 0.7, climbing);
      if (isAiming) raised = Math.PI / 2 + pitch + lean + this.recoil(now) * 0.25;
      const arm = joint(trunk, [0, 0.54, side * 0.335], raised + (side > 0 ? this.swing(now) * 2 : 0));
      // The other hand reaches across to the barrel.
      if (isAiming && side < 0) arm.multiply(new Matrix4().makeRotationX(-0.85));
      box(arm, [0, -0.08, 0], [0.21, 0.32, 0.19], shirt);
      box(arm, [0, -0.41, 0], [0.18, 0.34, 0.165], skin);
      if (holds) hand = joint(arm, [0.04, -0.55, 0], -Math.PI / 2);
      const stride = side * gait * 0.8 * (1 - crouching * 0.6) + swimming * stroke * 0.3 + climbing * 0.35;
      const leg = joint(hips, [0, 0, side * 0.12], isSeated ? Math.PI / 2 : stride + side * squat);
      box(leg, [0, -0.3, 0], [0.23, 0.6, 0.22], trousers);
      box(leg, [0.025, -0.66, 0], [0.29, 0.12, 0.23], DARK);
    }
    return hand;
  }
}
