/** Moves the player: turns held controls into numbered inputs at the server's pace, and predicts them. */

import { checkFinite } from "../checks.js";
import type { Steering } from "../entities/described.js";
import type { ClientMessage, Held, Input, ItemAction } from "../wire/client.js";
import type { You } from "../wire/server.js";
import { UNITS_PER_RADIAN } from "../world/rotation.js";
import { eyeHeightMm } from "../world/settings.js";
import { add, scale, subtract, toMetres, type Vec3 } from "../world/space.js";
import { Adjustments } from "./adjustments.js";
import { HeldControls } from "./controls.js";
import { type Glance, Hands } from "./hands.js";
import { Pacer } from "./pacer.js";
import { type Pending, Predictor } from "./predictor.js";
import type { Smoother } from "./smoother.js";
import type { Rules, Scene } from "./stepper.js";
import type { Driven } from "./types.js";

export type InputMessage = Extract<ClientMessage, { kind: "input" }>;

export interface PilotWorld extends Scene {
  now(): number;
  drawnTick(): number;
  /** An input's `seen`, for the view at a local time. */
  seenAt(time: number): number;
  /** The player has begun to drive this thing, or has stopped. */
  steer(driven: { entity: number; steering: Steering } | undefined): void;
  send(inputs: InputMessage[]): void;
}

export class Pilot {
  readonly controls = new HeldControls(() => this.advance());
  readonly pacer = new Pacer();
  readonly adjustments = new Adjustments();
  readonly predictor: Predictor;
  readonly #hands = new Hands();
  #state: "waiting" | "moving" | "stopped" = "waiting";
  #swing: number | undefined;

  constructor(private readonly world: PilotWorld) {
    this.predictor = new Predictor(world);
  }

  /** In metres. */
  get position(): Vec3 {
    return toMetres(this.predictor.body.position);
  }

  /** In metres a second. */
  get velocity(): Vec3 {
    return scale(this.predictor.body.velocity, 1 / this.pacer.periodMs);
  }

  /** From the feet, in metres. */
  get eyeOffset(): Vec3 {
    return { x: 0, y: eyeHeightMm(this.predictor.stance) / 1000, z: 0 };
  }

  get driven(): Driven | undefined {
    const { driving, drivenBody: body } = this.predictor;
    if (!driving || !body) return undefined;
    return {
      entity: driving.entity,
      kind: driving.kind,
      position: toMetres(body.position),
      velocity: scale(body.velocity, 1 / this.pacer.periodMs),
      yaw: body.yaw / UNITS_PER_RADIAN,
      grounded: body.grounded,
    };
  }

  get held(): Held | undefined {
    return this.#hands.held;
  }

  /** Takes and sends the steps that are due. Anything may call it, at any time. */
  advance(): void {
    if (this.#state !== "moving") return;
    const now = this.world.now();
    const inputs: InputMessage[] = [];
    for (let due = this.pacer.takeDue(now); due > 0; due--) {
      if (this.predictor.canStep) inputs.push(messageOf(this.predictor.step(this.#nextInput(now))));
      else this.predictor.rest();
      this.#swing = undefined;
    }
    if (inputs.length > 0) this.world.send(inputs);
  }

  swing(): void {
    this.advance();
    this.#swing = this.world.drawnTick() & 255;
  }

  hold(item: number | Held | undefined): void {
    this.advance();
    this.#hands.hold(item);
  }

  useItem(action: ItemAction): void {
    this.advance();
    this.#hands.use(action, this.#glance());
  }

  setTrigger(action: ItemAction | undefined): void {
    this.advance();
    this.#hands.setTrigger(action, this.#glance());
  }

  aimAt(point: Vec3): void {
    for (const axis of ["x", "y", "z"] as const) checkFinite(`the point's ${axis}`, point?.[axis]);
    this.advance();
    // A shot starts from the eye as it is before its input's step.
    const { body, driving, pending, ride } = this.predictor;
    // A passenger is not predicted, and will have been carried on by then.
    const carried = scale(body.velocity, ride && !driving ? pending.length / 1000 : 0);
    const { x, y, z } = subtract(point, add(add(this.position, carried), this.eyeOffset));
    Object.assign(this.controls.exposed, { yaw: Math.atan2(z, x), pitch: Math.atan2(y, Math.hypot(x, z)) });
    this.#hands.aimed(this.#glance());
  }

  /** Says whether the body was warped. */
  follow(you: You, rules: Rules, roundTripMs: number): boolean {
    const now = this.world.now();
    if (this.#state === "waiting") {
      this.#state = "moving";
      this.controls.face(you.body.yaw);
    }
    const before = this.predictor.driving;
    const isWarp = this.predictor.reconcile(you, rules, now);
    this.pacer.observeWait(now - (this.predictor.pending.at(0)?.sentAt ?? now) - roundTripMs, now);
    const { driving } = this.predictor;
    if (driving !== before) {
      this.world.steer(
        driving && { entity: driving.entity, steering: (at) => this.#drawn(driving.smoother, at) },
      );
    }
    return isWarp;
  }

  /** Another server has taken over, and its first tick has been heard. What goes to it must be in its own terms. */
  welcome(isOnStandby: boolean): void {
    this.adjustments.welcome(isOnStandby);
    this.#hands.redate((at) => this.world.seenAt(at));
    this.predictor.amend(({ seenAt, adjusted }) => ({
      seen: this.world.seenAt(seenAt),
      adjusted: isOnStandby ? adjusted : 0,
    }));
  }

  unacknowledged(): InputMessage[] {
    return this.predictor.pending.map(messageOf);
  }

  drawnAt(now: number): Vec3 {
    return this.#drawn(this.predictor.smoother, now).position;
  }

  /** Waits to learn where the body is, and which way it faces. */
  restart(): void {
    this.#state = "waiting";
    this.predictor.restart();
    this.world.steer(undefined);
  }

  stop(): void {
    this.#state = "stopped";
  }

  #drawn(smoother: Smoother, now: number) {
    this.advance();
    return smoother.drawnAt(this.pacer.progress(now), now);
  }

  #glance(): Glance {
    const at = this.world.now();
    return { at, seen: this.world.seenAt(at), ...this.controls.aim() };
  }

  #nextInput(now: number): Omit<Pending, "number"> {
    const { held, action, glance } = this.#hands.take();
    const { at: seenAt, seen, yaw, pitch } = glance ?? this.#glance();
    const controls = { ...this.controls.take(), yaw, pitch };
    return {
      controls,
      swing: this.#swing,
      held,
      action,
      seen,
      ...this.adjustments.take(),
      sentAt: now,
      seenAt,
    };
  }
}

function messageOf(input: Input): InputMessage {
  return { ...input, kind: "input" };
}
