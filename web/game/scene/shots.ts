/** Muzzle flashes, tracers, projectiles, and the impacts and blasts that end them. */

import { AIR, BODY, type Session, type SessionEvents, type Vec3 } from "@hexshard/sdk";
import { Color, MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import { isRanged } from "../kinds.ts";
import { directionOf } from "./angles.ts";
import { Boxes } from "./boxes.ts";
import type { Effects } from "./effects.ts";
import { materials } from "./materials.ts";
import type { Particles } from "./particles.ts";
import type { Stage } from "./stage.ts";

const MOST_GLOWS = 600;
const MOST_PROJECTILES = 1000;
const [FLASH, TRACER, FLAME, SMOKE] = [0xffe9a8, 0xffd866, 0xff7a1e, 0x4a4646].map((rgb) => new Color(rgb));
const PUFFS = 26;
/** From the eye: ahead, up and to the right. Both a figure's barrel and the first-person one end there. */
const MUZZLE = new Vector3(1.15, -0.27, 0.33);
/** Any nearer, and a projectile would fill the view. */
const NEAREST_M = 1;
const TRAIL_S = 0.04;
const AHEAD = new Vector3(1, 0, 0);

/** Something bright and brief. */
interface Glow {
  lastsMs: number;
  /** Its time runs from the first frame that shows it, so that a slow machine misses none. */
  shownAt?: number;
  /** `age` runs from 0 to 1. */
  draw(age: number): void;
}

export class Shots {
  /** From 0 to 1: how hard a blast is shaking the camera. */
  tremor = 0;
  private readonly boxes = new Boxes(materials.glow, MOST_GLOWS + 2 * MOST_PROJECTILES);
  private glows: Glow[] = [];

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
    private readonly effects: Effects,
    private readonly particles: Particles,
  ) {
    stage.scene.add(this.boxes.mesh);
    session.on("used", (used) => document.hidden || this.fire(used));
    session.on("impact", (impact) => document.hidden || this.land(impact));
    session.on("travel", () => (this.glows = []));
  }

  draw(now: number, seconds: number): void {
    this.tremor = MathUtils.damp(this.tremor, 0, 6, seconds);
    this.boxes.clear();
    this.glows = this.glows.filter((glow) => now - (glow.shownAt ??= now) < glow.lastsMs);
    for (const { draw, shownAt = now, lastsMs } of this.glows) draw((now - shownAt) / lastsMs);
    for (const { type, position, velocity } of this.session.projectiles(now).slice(0, MOST_PROJECTILES)) {
      const away = this.stage.local(position).distanceTo(this.stage.camera.position);
      if (!type || away < NEAREST_M + type.size) continue;
      // A bullet far off is kept about a pixel wide.
      const [size, colour] = [Math.max(type.size, away * 0.003), new Color(type.colour)];
      const way = new Vector3().copy(velocity);
      const trail = Math.min(way.length() * TRAIL_S, away - NEAREST_M);
      const frame = this.along(position, way);
      this.boxes.add(frame, [0, 0, 0], [size, size, size], colour);
      this.boxes.add(frame, [-trail / 2, 0, 0], [trail, size * 0.4, size * 0.4], colour.lerp(FLASH, 0.6));
    }
    this.boxes.upload();
  }

  private add(glow: Glow): void {
    if (this.glows.push(glow) > MOST_GLOWS) this.glows.shift();
  }

  /** A frame at a world position, with +x along `way`. */
  private along(position: Vec3, way: Vector3): Matrix4 {
    const turn = new Quaternion().setFromUnitVectors(
      AHEAD,
      way.lengthSq() > 0 ? way.clone().normalize() : AHEAD,
    );
    return new Matrix4().makeRotationFromQuaternion(turn).setPosition(this.stage.local(position));
  }

  private muzzleOf(id: number): { at: Vector3; way: Vector3 } | undefined {
    const { entities, player, controls } = this.session;
    const other = entities.get(id);
    if (!other && id !== player.id) return undefined;
    const { position, yaw, pitch } = other?.pose() ?? { ...controls, position: this.session.eye() };
    const at = MUZZLE.clone()
      .applyAxisAngle(new Vector3(0, 0, 1), pitch)
      .applyAxisAngle(new Vector3(0, 1, 0), -yaw)
      .add(position);
    if (other) at.y += BODY.eyeHeight - (other.stance === "crouching" ? 0.4 : 0);
    return { at, way: directionOf(yaw, pitch) };
  }

  private fire({ entity, item, ends }: SessionEvents["used"]): void {
    const { game, blocks } = this.session;
    const muzzle = this.muzzleOf(entity);
    if (!muzzle || !isRanged(game.item(item))) return;
    if (ends.length > 0) this.add({ lastsMs: 60, draw: () => this.flash(entity) });
    for (const end of ends) {
      const way = new Vector3().subVectors(end, muzzle.at);
      this.add({ lastsMs: 160, draw: (age) => this.trace(muzzle.at, way, age) });
      const block = blocks.get(way.clone().setLength(0.05).add(end)) ?? AIR;
      if (game.block(block)) this.effects.crumble(end, block, 0.4);
    }
  }

  private flash(shooter: number): void {
    const muzzle = this.muzzleOf(shooter);
    if (!muzzle) return;
    const frame = this.along(muzzle.at, muzzle.way);
    this.boxes.add(frame, [0.1, 0, 0], [0.22, 0.08, 0.08], FLASH);
    this.boxes.add(frame, [0.06, 0, 0], [0.04, 0.2, 0.035], TRACER);
    this.boxes.add(frame, [0.06, 0, 0], [0.04, 0.035, 0.2], TRACER);
  }

  /** Its tail runs after its head, and it thins as it goes. */
  private trace(from: Vector3, way: Vector3, age: number): void {
    const [length, width] = [way.length(), 0.028 * (1 - age * 0.6)];
    const tail = length * age * age;
    this.boxes.add(this.along(from, way), [(tail + length) / 2, 0, 0], [length - tail, width, width], TRACER);
  }

  private land({ kind, position }: SessionEvents["impact"]): void {
    const type = this.session.game.projectile(kind);
    if (!type) return;
    const radius = type.blast?.radius;
    const { particles } = this.session.game.presentation.projectile(type.name);
    if (particles) this.particles.emit(particles, position);
    else this.effects.burst(position, type.colour, radius ? 1.5 : 0.5);
    if (!radius) return;
    const away = new Vector3().copy(position).distanceTo(this.session.eye());
    this.tremor = Math.max(this.tremor, 1 - away / (radius * 5));
    if (particles) return;
    for (let n = 0; n < PUFFS; n++) {
      const way = new Vector3().randomDirection().multiplyScalar(radius * (0.25 + Math.random() * 0.5));
      this.add({ lastsMs: 550 + Math.random() * 450, draw: (age) => this.puff(position, way, radius, age) });
    }
  }

  /** It flies out as fire, and rises and shrinks as smoke. */
  private puff(centre: Vec3, way: Vector3, radius: number, age: number): void {
    const spread = 1 - 0.6 * (1 - age) ** 6;
    const place = way.clone().multiplyScalar(spread).add(centre);
    place.y += age * age * radius * 0.4;
    const size = radius * 0.36 * spread * (1 - age ** 3);
    const heat = age + (way.length() / radius) * 0.25;
    const colour = FLASH.clone()
      .lerp(FLAME, MathUtils.smoothstep(heat, 0.05, 0.3))
      .lerp(SMOKE, MathUtils.smoothstep(heat, 0.3, 0.7));
    this.boxes.add(this.along(place, way), [0, 0, 0], [size, size, size], colour);
  }
}
