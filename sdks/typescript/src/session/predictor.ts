/** The player's own body: stepped at once, set right by the server, and drawn with corrections eased in. */

import type { Input } from "../wire/client.js";
import type { Ride, You } from "../wire/server.js";
import { Fence } from "../world/fence.js";
import { type Body, type Movement, step, type StepControls } from "../world/movement.js";
import { add, distance, mix, scale, subtract, toMetres, type Vec3 } from "../world/space.js";
import type { Place } from "./types.js";

/** With this many inputs unacknowledged the body waits for the server, which queues 64. They fit in a datagram. */
const MAX_PENDING = 50;
/** A correction fades to about a third in this time. */
const FADE_MS = 100;
/** A larger correction is shown at once. */
const SNAP_MM = 8000;
const NONE: Vec3 = { x: 0, y: 0, z: 0 };

/** Undefined for a cell that is not loaded. */
type Terrain = (cell: Vec3) => boolean | undefined;

/** One for each Welcome. An owned zone's terms and a new revision of the game change it in place. */
export interface Rules {
  place: Place;
  movement: Movement;
}

export class Predictor {
  body: Body = { position: NONE, velocity: NONE, yaw: 0, grounded: false };
  /** The inputs that the server has not yet applied. */
  pending: (Input & { sentAt: number })[] = [];
  health = 0;
  #count = 0;
  #server: { rules: Rules; you: You; fence: Fence | undefined } | undefined;
  /** The position one step before the body's. */
  #previous = NONE;
  #error = { offset: NONE, at: 0 };

  constructor(private readonly terrain: Terrain) {}

  get ride(): Ride | undefined {
    return this.#server?.you.ride;
  }

  get canStep(): boolean {
    return this.pending.length < MAX_PENDING;
  }

  step(controls: StepControls, swing: number | undefined, now: number): Input {
    const input = { number: ++this.#count, controls, swing };
    this.pending.push({ ...input, sentAt: now });
    this.#previous = this.body.position;
    this.body = this.#stepped(this.body, controls);
    return input;
  }

  /** Drops what was meant for another space. The next body from a server is taken as it is. */
  restart(): void {
    this.pending = [];
    this.#server = undefined;
  }

  /** A step has come due and was not taken. */
  rest(): void {
    this.#previous = this.body.position;
  }

  /** Takes the server's body and replays what it has not seen. Says whether the body was warped. */
  reconcile(you: You, rules: Rules, now: number): boolean {
    const last = this.#server;
    const { place } = rules;
    const fence = place.kind === "hex" ? new Fence(place.grid, place.hex, you.openEdges) : undefined;
    this.#server = { rules, you, fence };
    this.health = you.health;
    // Leaving room for one keeps inputs flowing to a live server that has dropped all of these.
    this.pending = this.pending.filter(({ number }) => number > you.lastInput).slice(1 - MAX_PENDING);
    const before = this.body.position;
    this.body = this.pending.reduce((body, { controls }) => this.#stepped(body, controls), you.body);

    const correction = subtract(this.body.position, before);
    const isFar = distance(correction, NONE) > SNAP_MM;
    // Each server counts warps for itself.
    const isWarp = last?.rules === rules ? you.warps !== last.you.warps : isFar;
    const isSnap = isWarp || isFar || !last;
    this.#previous = isSnap ? this.body.position : add(this.#previous, correction);
    this.#error = { offset: isSnap ? NONE : subtract(this.#offset(now), correction), at: now };
    return isWarp && last !== undefined;
  }

  /** In metres. `progress` runs from 0 at the latest step to 1 at the next. */
  drawnAt(progress: number, now: number): Vec3 {
    return toMetres(add(mix(this.#previous, this.body.position, progress), this.#offset(now)));
  }

  #offset(now: number): Vec3 {
    return scale(this.#error.offset, Math.exp(-Math.max(now - this.#error.at, 0) / FADE_MS));
  }

  /** A rider's step, or one that depends on an unloaded chunk, is left to the server. */
  #stepped(body: Body, controls: StepControls): Body {
    const turned = { ...body, yaw: controls.yaw };
    if (!this.#server || this.health === 0 || this.ride) return turned;
    let isBlind = false;
    const next = step(this.#server.rules.movement, body, controls, this.#server.fence, (cell) => {
      const isSolid = this.terrain(cell);
      isBlind ||= isSolid === undefined;
      return isSolid ?? false;
    });
    return isBlind ? turned : next;
  }
}
