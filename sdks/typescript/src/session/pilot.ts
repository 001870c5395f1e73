/** Moves the player: turns held controls into numbered inputs at the server's pace, and predicts them. */

import type { ClientMessage } from "../wire/client.js";
import type { You } from "../wire/server.js";
import { scale, toMetres, type Vec3 } from "../world/space.js";
import { HeldControls } from "./controls.js";
import { Pacer } from "./pacer.js";
import { Predictor, type Rules } from "./predictor.js";

export interface PilotWorld {
  now(): number;
  /** Undefined for a cell that is not loaded. */
  isSolid(cell: Vec3): boolean | undefined;
  drawnTick(): number;
  send(inputs: ClientMessage[]): void;
}

export class Pilot {
  readonly controls = new HeldControls(() => this.advance());
  readonly pacer = new Pacer();
  readonly predictor: Predictor;
  #state: "waiting" | "moving" | "stopped" = "waiting";
  #swing: number | undefined;

  constructor(private readonly world: PilotWorld) {
    this.predictor = new Predictor(world.isSolid);
  }

  /** In metres. */
  get position(): Vec3 {
    return toMetres(this.predictor.body.position);
  }

  /** In metres a second. */
  get velocity(): Vec3 {
    return scale(this.predictor.body.velocity, 1 / this.pacer.periodMs);
  }

  /** Takes and sends the steps that are due. Anything may call it, at any time. */
  advance(): void {
    if (this.#state !== "moving") return;
    const now = this.world.now();
    const inputs: ClientMessage[] = [];
    for (let due = this.pacer.takeDue(now); due > 0; due--) {
      if (this.predictor.canStep) {
        inputs.push({ kind: "input", ...this.predictor.step(this.controls.take(), this.#swing, now) });
      } else {
        this.predictor.rest();
      }
      this.#swing = undefined;
    }
    if (inputs.length > 0) this.world.send(inputs);
  }

  swing(): void {
    this.advance();
    this.#swing = this.world.drawnTick() & 255;
  }

  /** Says whether the body was warped. */
  follow(you: You, rules: Rules, roundTripMs: number): boolean {
    const now = this.world.now();
    if (this.#state === "waiting") {
      this.#state = "moving";
      this.controls.face(you.body.yaw);
    }
    const isWarp = this.predictor.reconcile(you, rules, now);
    this.pacer.observeWait(now - (this.predictor.pending.at(0)?.sentAt ?? now) - roundTripMs, now);
    return isWarp;
  }

  unacknowledged(): ClientMessage[] {
    return this.predictor.pending.map((input) => ({ kind: "input", ...input }));
  }

  drawnAt(now: number): Vec3 {
    this.advance();
    return this.predictor.drawnAt(this.pacer.progress(now), now);
  }

  /** Waits to learn where the body is, and which way it faces. */
  restart(): void {
    this.#state = "waiting";
    this.predictor.restart();
  }

  stop(): void {
    this.#state = "stopped";
  }
}
