/** The step of a body that walks: a player, a walker or a mount. */

import { type Fence, UNIT } from "./fence.js";
import type { Forms } from "./form.js";
import type { Body, Movement, StepControls } from "./body.js";
import type { Obstacle } from "./obstacle.js";
import { type Axis, Hull } from "./prism.js";
import { heightMm, type Modes, type Stance } from "./settings.js";
import { clamp, divide, type Vec3 } from "./space.js";
import {
  approach,
  belowTop,
  headingOf,
  isSame,
  length,
  limited,
  MAX_SIDE_MM,
  moved,
  nextLevel,
  PLAYER_SIZE_MM,
  risen,
  STEP_MM,
  stepped,
} from "./stepping.js";
import { INSIDE, Surroundings } from "./surroundings.js";

const SINK_SPEED = 25;
/** A liquid changes a swimmer's vertical speed by this each step, and by a quarter of that speed besides. */
const LIQUID_DRAG = 30;
/** How far a swimmer pulls itself up a bank in one step. */
const HAUL_MM = 300;
/** No speed moves a body further than this along an axis. Only being brought back within the bounds does. */
const MAX_SWEEP_MM = 1500;

/** What carries a body during a step. */
type Medium = "land" | "flight" | "liquid" | "ladder";
/** Which ledges a body gets onto. With its feet wet, it gets onto a bank that is up to a step above the liquid. */
type Footing = "none" | "firm" | "wet";

const STANCE_IN = { land: "standing", flight: "standing", liquid: "swimming", ladder: "climbing" } as const;

/** A body's size and its ways of moving. Its box is square from above, and does not turn with it. */
export class Mover {
  readonly halfWidthMm: number;
  /** While standing. */
  readonly heightMm: number;

  constructor(
    readonly movement: Movement,
    readonly modes: Modes,
    halfWidthMm: number,
    heightMm: number,
  ) {
    this.halfWidthMm = clamp(halfWidthMm, 1, MAX_SIDE_MM / 2);
    this.heightMm = clamp(heightMm, 2, MAX_SIDE_MM);
  }

  static player(movement: Movement, modes: Modes): Mover {
    return Mover.ofSize(PLAYER_SIZE_MM, movement, modes);
  }

  /** For a kind of this length (x), height (y) and width (z). Its box is as wide as the shorter of x and z. */
  static ofSize(sizeMm: Vec3, movement: Movement, modes: Modes): Mover {
    return new Mover(movement, modes, divide(Math.min(sizeMm.x, sizeMm.z), 2), sizeMm.y);
  }

  /** Whether it can stand there without overlapping anything solid. It need not be on the ground. */
  fits(position: Vec3, forms: Forms, obstacles: readonly Obstacle[]): boolean {
    return new Surroundings(forms, obstacles).fits(this.#hull(this.heightMm), position);
  }

  /** The body after one input, and how it moved. */
  step(
    body: Body,
    controls: StepControls,
    fence: Fence | undefined,
    forms: Forms,
    obstacles: readonly Obstacle[],
  ): { body: Body; stance: Stance } {
    const around = new Surroundings(forms, obstacles);
    let hull = this.#hull(this.heightMm);
    let overlap = around.overlap(hull, body.position);
    const medium = this.#medium(body, controls, overlap.isClimbable, around);
    let stance: Stance = STANCE_IN[medium];
    const wantsToCrouch = controls.crouch && medium === "land";
    if (this.modes.crouchSpeed > 0 && (wantsToCrouch || overlap.inside !== INSIDE.nothing)) {
      const low = this.#hull(divide(this.heightMm * heightMm("crouching"), heightMm("standing")));
      const lowOverlap = around.overlap(low, body.position);
      if (wantsToCrouch || lowOverlap.inside < overlap.inside) {
        [hull, overlap, stance] = [low, lowOverlap, "crouching"];
      }
    }
    if (overlap.inside === INSIDE.cube) return { body: risen(body.position, controls.yaw), stance };

    const from = around.lift(hull, body.position, overlap) ?? body.position;
    const [dx, dz] = this.#levelVelocity(body, controls, medium, stance);
    let dy = limited(this.#verticalVelocity(body, controls, medium));
    if (medium === "liquid") dy = this.#belowSurface(from, dy, around);
    dy = belowTop(this.movement, from, dy);

    const footing = this.#footing(body, controls, medium, around);
    const wanted = this.#confined({ x: from.x + dx, y: from.y, z: from.z + dz });
    const to = fence?.slide(from, wanted) ?? wanted;
    const alongX = this.#walk(hull, from, "x", to.x - from.x, footing, around);
    let walked = this.#walk(hull, alongX, "z", to.z - from.z, alongX.y === from.y ? footing : "none", around);
    if (fence && !fence.allows(from, walked)) walked = from;
    // It holds on to the bank, and lands if it is over it.
    if (footing === "wet" && walked.y > from.y) dy = -1;
    return { body: stepped(from, walked, dy, around.sweepVertical(hull, walked, dy), controls.yaw), stance };
  }

  /** A body swims while the point this far above its feet is in a liquid. */
  get #chestHeight(): number {
    return divide(this.heightMm * 2, 3);
  }

  #hull(height: number): Hull {
    return new Hull({ x: 2 * this.halfWidthMm, y: height, z: 2 * this.halfWidthMm });
  }

  #medium(body: Body, controls: StepControls, isClimbable: boolean, around: Surroundings): Medium {
    if (this.movement.flight && controls.lift !== undefined) return "flight";
    if (isClimbable && this.modes.climbSpeed > 0 && (!body.grounded || climbsUp(controls))) return "ladder";
    const swims = this.modes.swimSpeed > 0 && around.isLiquid(moved(body.position, "y", this.#chestHeight));
    return swims ? "liquid" : "land";
  }

  #footing(body: Body, { crouch }: StepControls, medium: Medium, around: Surroundings): Footing {
    const mayHaul = this.modes.swimSpeed > 0 && !crouch && (medium === "land" || medium === "liquid");
    if (mayHaul && around.isLiquid(body.position)) return "wet";
    return body.grounded || (medium === "ladder" && !crouch) ? "firm" : "none";
  }

  #gaitSpeed({ run }: StepControls): number {
    return run ? this.movement.runSpeed : this.movement.walkSpeed;
  }

  /** The level speed that the controls ask for, and the most by which the velocity changes in a step. */
  #pace(body: Body, controls: StepControls, medium: Medium, stance: Stance): [number, number] {
    const { walkSpeed, runSpeed, groundAcceleration, airAcceleration } = this.movement;
    const capped = (speed: number) => Math.min(speed, Math.max(walkSpeed, runSpeed));
    switch (medium) {
      case "flight":
        return [this.#gaitSpeed(controls), groundAcceleration];
      case "liquid":
        return [capped(this.modes.swimSpeed), Math.ceil(groundAcceleration / 3)];
      case "ladder":
        return [capped(this.modes.climbSpeed), groundAcceleration];
      case "land":
        return [
          stance === "crouching" ? capped(this.modes.crouchSpeed) : this.#gaitSpeed(controls),
          body.grounded ? groundAcceleration : airAcceleration,
        ];
    }
  }

  #levelVelocity(body: Body, controls: StepControls, medium: Medium, stance: Stance): [number, number] {
    const [speed, most] = this.#pace(body, controls, medium, stance);
    const { forward, right } = controls;
    const scale = Math.max(length(forward, right), 127) * UNIT;
    const { x: cos, z: sin } = headingOf(controls.yaw);
    const { x, z } = body.velocity;
    const changeX = divide((forward * cos - right * sin) * speed, scale) - x;
    const changeZ = divide((forward * sin + right * cos) * speed, scale) - z;
    const change = Math.max(length(changeX, changeZ), most, 1);
    return [limited(x + divide(changeX * most, change)), limited(z + divide(changeZ * most, change))];
  }

  #verticalVelocity(body: Body, controls: StepControls, medium: Medium): number {
    const { jumpSpeed, gravity } = this.movement;
    const { swimSpeed, climbSpeed } = this.modes;
    const { jump, crouch = false, lift = 0 } = controls;
    const { y } = body.velocity;
    switch (medium) {
      case "land":
        return (body.grounded && jump ? jumpSpeed : y) - gravity;
      case "flight":
        return divide(Math.max(lift, -127) * this.#gaitSpeed(controls), 127);
      case "liquid": {
        const wanted =
          jump || crouch ? (Number(jump) - Number(crouch)) * swimSpeed : -Math.min(SINK_SPEED, swimSpeed);
        return approach(y, wanted, LIQUID_DRAG + divide(Math.abs(y), 4));
      }
      case "ladder":
        // A ladder does not catch a body that was thrown upwards.
        if (y - gravity > climbSpeed) return y - gravity;
        if (climbsUp(controls)) return climbSpeed;
        return crouch ? -climbSpeed : 0;
    }
  }

  /** Shortens a swimmer's own rise, so that it floats at the surface and does not bob through it. */
  #belowSurface(from: Vec3, dy: number, around: Surroundings): number {
    const chest = moved(from, "y", this.#chestHeight);
    const surfaces = dy > 0 && dy <= this.modes.swimSpeed && !around.isLiquid(moved(chest, "y", dy));
    return surfaces ? Math.min(dy, nextLevel(chest.y) - 1 - chest.y) : dy;
  }

  /** The nearest place that is within the bounds. */
  #confined(at: Vec3): Vec3 {
    const { bounds } = this.movement;
    if (!bounds) return at;
    const half = this.halfWidthMm;
    const inside = (axis: Axis) => Math.max(Math.min(at[axis], bounds[axis] * 1000 - half), half);
    return { x: inside("x"), y: at.y, z: inside("z") };
  }

  /** Moves along one level axis: freely, else up a ledge, else as far as what is in the way. */
  #walk(hull: Hull, from: Vec3, axis: Axis, mm: number, footing: Footing, around: Surroundings): Vec3 {
    const to = moved(from, axis, mm);
    if (Math.abs(mm) > MAX_SWEEP_MM) return around.fits(hull, to) ? to : from;
    const hit = around.sweep(hull, from, axis, mm);
    if (!hit) return to;
    const mostMm = { none: 0, firm: STEP_MM, wet: this.#chestHeight + 1 + STEP_MM }[footing];
    const rise = around.ledge(hull, from, axis, mm, hit, mostMm);
    if (rise === undefined || (rise > STEP_MM && !around.isLiquid(moved(from, "y", rise - STEP_MM - 1)))) {
      return around.slide(hull, from, axis, mm, hit, (at) => isSame(this.#confined(at), at));
    }
    if (rise <= STEP_MM + HAUL_MM) return moved(to, "y", rise);
    return around.advance(hull, moved(from, "y", HAUL_MM), axis, mm);
  }
}

function climbsUp({ crouch, jump, forward }: StepControls): boolean {
  return !crouch && (jump || forward > 0);
}
