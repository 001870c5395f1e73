/** The step of a vehicle: a box that turns with its yaw, and rides on the highest thing beneath it. */

import { type Fence, UNIT } from "./fence.js";
import type { Body, Movement, StepControls } from "./body.js";
import { type Axis, Hull } from "./prism.js";
import { clamp, divide, type Vec3 } from "./space.js";
import {
  approach,
  belowTop,
  headingOf,
  isSame,
  limited,
  MAX_SIDE_MM,
  moved,
  risen,
  STEP_MM,
  stepped,
} from "./stepping.js";
import { INSIDE, type Surroundings } from "./surroundings.js";

/** 30 m/s. */
const TOP_SPEED = 1500;
/** In millimetres a step, each step, as the next four. */
const ENGINE = 18;
const BRAKES = 40;
const ROLLING = 12;
const SIDEWAYS_GRIP = 75;
const CORNERING = 50;
/** The wheels grip ground that is less than this far below its floor. */
const WHEEL_TRAVEL_MM = 1200;
/** A longer move is made in equal parts, each of which can climb a step. */
const PART_MM = 750;
/** How far a vehicle that starts a step in the side of a block may be moved out of it. */
const UNWEDGE_MM = 150;
const YAW_PER_RADIAN = 10_430;
/** The sine table has an entry for each so much yaw. */
const YAW_PER_ENTRY = 64;

const AXES = ["x", "z"] as const;

export class Vehicle {
  readonly #size: Vec3;
  readonly #topSpeed: number;

  constructor(
    sizeMm: Vec3,
    speed: number,
    private readonly movement: Movement,
    private readonly fence: Fence | undefined,
    private readonly around: Surroundings,
  ) {
    const [x, y, z] = [sizeMm.x, sizeMm.y, sizeMm.z].map((mm) => clamp(mm, 2, MAX_SIDE_MM));
    this.#size = { x, y, z };
    this.#topSpeed = Math.min(speed, TOP_SPEED);
  }

  step(body: Body, controls: StepControls): Body {
    const { around } = this;
    let { position, yaw } = body;
    let hull = this.#hull(yaw);
    around.ignoreEnclosing(hull, position);
    const free = this.#makeRoom(hull, hull, position, UNWEDGE_MM);
    if (!free && around.overlap(hull, position).inside === INSIDE.cube) return risen(position, yaw);
    position = free ?? position;

    const speedAlong = (axis: keyof Vec3) => clamp(body.velocity[axis], -TOP_SPEED, TOP_SPEED);
    let [dx, dz] = AXES.map(speedAlong);
    if (body.grounded || around.sweepVertical(hull, position, -WHEEL_TRAVEL_MM) > -WHEEL_TRAVEL_MM) {
      const before = hull.ahead;
      const speed = this.#nextSpeed(unscaled(dx * before.x + dz * before.z), controls);
      const drift = approach(unscaled(dz * before.x - dx * before.z), 0, SIDEWAYS_GRIP);
      ({ position, yaw } = this.#steered(position, yaw, speed, controls.right));
      hull = this.#hull(yaw);
      const { x: cos, z: sin } = hull.ahead;
      [dx, dz] = [unscaled(speed * cos - drift * sin), unscaled(speed * sin + drift * cos)];
    }

    const driven = this.#travel(hull, position, dx, dz);
    const dy = belowTop(this.movement, position, limited(speedAlong("y") - this.movement.gravity));
    return stepped(position, driven, dy, around.sweepVertical(hull, driven, dy), yaw);
  }

  #hull(yaw: number): Hull {
    return new Hull(this.#size, headingOf(yaw));
  }

  /** Along its facing. */
  #nextSpeed(speed: number, { forward, jump }: StepControls): number {
    if (jump) return approach(speed, 0, BRAKES);
    if (forward === 0) return approach(speed, 0, ROLLING);
    const asked = Math.max(forward, -127) * this.#topSpeed;
    const wanted = forward > 0 ? divide(asked, 127) : divide(asked * 2, 127 * 5);
    return approach(speed, wanted, wanted * speed < 0 ? BRAKES : ENGINE);
  }

  /** Turned, unless no room can be made for that. */
  #steered(position: Vec3, yaw: number, speed: number, wheel: number): { position: Vec3; yaw: number } {
    const { x: length, z: width } = this.#size;
    const radius = Math.max(divide(Math.max(length, width) * 6, 5), divide(speed * speed, CORNERING));
    const turn = divide(Math.max(wheel, -127) * speed * YAW_PER_RADIAN, 127 * radius);
    if (turn === 0) return { position, yaw };
    const turned = (yaw + turn) & 0xffff;
    // No corner moves further than this.
    const swingMm = divide((length + width) * (Math.abs(turn) + YAW_PER_ENTRY), 2 * YAW_PER_RADIAN) + 1;
    const room = this.#makeRoom(this.#hull(yaw), this.#hull(turned), position, swingMm);
    return room ? { position: room, yaw: turned } : { position, yaw };
  }

  /** Where `wanted` fits: at the same place, else up a step, else where `hull` can be nudged to. */
  #makeRoom(hull: Hull, wanted: Hull, at: Vec3, nudgeMm: number): Vec3 | undefined {
    const { around } = this;
    const overlap = around.overlap(wanted, at);
    if (overlap.inside === INSIDE.nothing) return at;
    const lifted = around.lift(wanted, at, overlap);
    if (lifted) return lifted;
    for (const mm of [Math.ceil(nudgeMm / 3), nudgeMm]) {
      for (const axis of AXES) {
        for (const sign of [1, -1]) {
          const nudged = around.advance(hull, at, axis, sign * mm);
          if (!isSame(nudged, at) && this.#allows(hull, at, nudged) && around.fits(wanted, nudged))
            return nudged;
        }
      }
    }
    return undefined;
  }

  #travel(hull: Hull, from: Vec3, dx: number, dz: number): Vec3 {
    const wanted = this.#confined(hull, from, { x: from.x + dx, y: from.y, z: from.z + dz });
    const to = this.fence?.slide(from, wanted) ?? wanted;
    const parts = Math.ceil(Math.max(Math.abs(to.x - from.x), Math.abs(to.z - from.z)) / PART_MM);
    let at = from;
    for (let part = 0; part < parts; part++) {
      for (const axis of AXES) {
        const whole = to[axis] - from[axis];
        at = this.#roll(hull, at, axis, divide(whole * (part + 1), parts) - divide(whole * part, parts));
      }
    }
    return (this.fence?.allows(from, at) ?? true) ? at : from;
  }

  /** Moves along one level axis: freely, else up a step, else as far as what is in the way. */
  #roll(hull: Hull, from: Vec3, axis: Axis, wantedMm: number): Vec3 {
    const to = this.#confined(hull, from, moved(from, axis, wantedMm));
    const mm = to[axis] - from[axis];
    const hit = this.around.sweep(hull, from, axis, mm);
    if (!hit) return to;
    const rise = this.around.ledge(hull, from, axis, mm, hit, STEP_MM);
    if (rise !== undefined) return moved(to, "y", rise);
    return this.around.slide(hull, from, axis, mm, hit, (at) => isSame(this.#confined(hull, from, at), at));
  }

  #allows(hull: Hull, from: Vec3, to: Vec3): boolean {
    return isSame(this.#confined(hull, from, to), to) && (this.fence?.allows(from, to) ?? true);
  }

  /** Shortens a move that would take the hull out of the bounds, or further out than a turn has left it. */
  #confined({ reach }: Hull, from: Vec3, to: Vec3): Vec3 {
    const { bounds } = this.movement;
    if (!bounds) return to;
    const inside = (axis: Axis) =>
      clamp(
        to[axis],
        Math.min(from[axis], reach[axis]),
        Math.max(from[axis], bounds[axis] * 1000 - reach[axis]),
      );
    return { x: inside("x"), y: to.y, z: inside("z") };
  }
}

/** Divides by `UNIT` to the nearest, with halves away from zero. */
function unscaled(value: number): number {
  return divide(value + (Math.sign(value) * UNIT) / 2, UNIT);
}
