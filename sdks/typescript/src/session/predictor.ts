/** The player's own body and what they drive: stepped at once, set right by the server, and drawn smoothly. */

import type { Input } from "../wire/client.js";
import type { Ride, You } from "../wire/server.js";
import type { Forms } from "../world/form.js";
import type { Body } from "../world/movement.js";
import { Mover } from "../world/mover.js";
import { heightMm, type Stance } from "../world/settings.js";
import { BODY, distance } from "../world/space.js";
import type { Adjusted } from "./adjustments.js";
import { Smoother } from "./smoother.js";
import { type Bodies, type Rules, type Scene, Stepper } from "./stepper.js";
import type { Stats } from "./types.js";

/** With this many inputs unacknowledged the body waits for the server, which queues 64. */
const MAX_PENDING = 50;
/** A larger correction is shown at once. */
const SNAP_MM = 8000;
const NONE = { x: 0, y: 0, z: 0 };
const AT_REST: Body = { position: NONE, velocity: NONE, yaw: 0, grounded: false };

/** An input, with all that it was made with. */
export type Pending = Input &
  Adjusted & {
    readonly sentAt: number;
    /** The local time of the view that `seen` stands for. */
    readonly seenAt: number;
  };

/** The thing that the player drives. It is one object for as long as they do. */
export interface Driving {
  readonly entity: number;
  readonly kind: number;
  readonly smoother: Smoother;
}

export class Predictor {
  readonly smoother = new Smoother(AT_REST);
  #bodies: Bodies = { player: AT_REST, stance: "standing", driven: undefined, isBlind: false };
  #driving: Driving | undefined;
  #pending: Pending[] = [];
  #health = 0;
  #count = 0;
  #stepper: Stepper | undefined;
  #stats: Stats = { corrections: 0, largestCorrectionMm: 0 };

  constructor(private readonly scene: Scene) {}

  get body(): Body {
    return this.#bodies.player;
  }

  get stance(): Stance {
    return this.#bodies.stance;
  }

  get driving(): Driving | undefined {
    return this.#driving;
  }

  get drivenBody(): Body | undefined {
    return this.#bodies.driven;
  }

  /** The inputs that the server has not yet applied. */
  get pending(): readonly Pending[] {
    return this.#pending;
  }

  get health(): number {
    return this.#health;
  }

  get stats(): Stats {
    return this.#stats;
  }

  get ride(): Ride | undefined {
    return this.#stepper?.you.ride;
  }

  get canStep(): boolean {
    return this.#pending.length < MAX_PENDING;
  }

  /** Whether the player, as they stand or crouch, is clear of these blocks. */
  fitsAmong(forms: Forms): boolean {
    if (!this.#stepper) return true;
    const { movement, mechanics } = this.#stepper.rules;
    const mover = new Mover(movement, mechanics.modes, BODY.halfWidth * 1000, heightMm(this.stance));
    return mover.fits(this.body.position, forms, []);
  }

  step(made: Omit<Pending, "number">): Input {
    const input = { ...made, number: ++this.#count };
    this.#pending.push(input);
    this.#bodies = this.#stepper?.run(this.#bodies, [input]) ?? this.#bodies;
    this.#showStep();
    return input;
  }

  /** A step has come due and was not taken. */
  rest(): void {
    this.#showStep();
  }

  /** Drops what was meant for another space. The next body from a server is taken as it is. */
  restart(): void {
    this.#pending = [];
    this.#stepper = this.#driving = undefined;
  }

  /** Changes what the pending inputs will say when they are sent again. */
  amend(change: (input: Pending) => Pick<Pending, "seen" | "adjusted">): void {
    this.#pending = this.#pending.map((input) => ({ ...input, ...change(input) }));
  }

  /** Takes the server's body and replays what it has not seen. Says whether the body was warped. */
  reconcile(you: You, rules: Rules, now: number): boolean {
    const [last, before] = [this.#stepper, this.#bodies];
    const stepper = (this.#stepper = new Stepper(you, rules, this.scene));
    this.#health = you.health;
    // Leaving room for one keeps inputs flowing to a live server that has dropped all of these.
    this.#pending = this.#pending.filter(({ number }) => number > you.lastInput).slice(1 - MAX_PENDING);
    this.#bodies = stepper.run(stepper.confirmed(before.stance), this.#pending);

    const { player, driven, isBlind } = this.#bodies;
    const isFar = distance(player.position, before.player.position) > SNAP_MM;
    // Each server counts warps for itself.
    const isWarp = last?.rules === rules ? you.warps !== last.you.warps : isFar;
    const isSnap = isWarp || isFar || !last;
    const show = (smoother: Smoother, body: Body) =>
      isSnap ? smoother.snap(body) : smoother.correct(body, now);
    show(this.smoother, player);
    if (!driven || !you.ride || !you.driven) this.#driving = undefined;
    else if (this.#driving?.entity === you.ride.vehicle) show(this.#driving.smoother, driven);
    else this.#driving = { entity: you.ride.vehicle, kind: you.driven.kind, smoother: new Smoother(driven) };

    const wasPredicted = last?.isPredicting && stepper.isPredicting && !before.isBlind && !isBlind;
    if (wasPredicted && !isWarp && last.you.ride?.vehicle === you.ride?.vehicle) {
      this.#countCorrection(distance((driven ?? player).position, (before.driven ?? before.player).position));
    }
    return isWarp && last !== undefined;
  }

  #showStep(): void {
    const { player, driven } = this.#bodies;
    this.smoother.step(player);
    if (driven) this.#driving?.smoother.step(driven);
  }

  #countCorrection(mm: number): void {
    if (mm === 0) return;
    const { corrections, largestCorrectionMm } = this.#stats;
    this.#stats = {
      corrections: corrections + 1,
      largestCorrectionMm: Math.max(largestCorrectionMm, Math.round(mm)),
    };
  }
}
