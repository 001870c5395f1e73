/** Applies one input as the server will, among the blocks and things that the client knows of. */

import type { KindBody, Mechanics } from "../wire/mechanics.js";
import type { You } from "../wire/server.js";
import { stepDriven } from "../world/drive.js";
import { Fence } from "../world/fence.js";
import { AIR_FORM, type Form } from "../world/form.js";
import { addImpulse, type Body, type Movement, seat, type StepControls } from "../world/movement.js";
import { Mover } from "../world/mover.js";
import { isNear, type Obstacle } from "../world/obstacle.js";
import { applyOverrides, type Drive, type Stance } from "../world/settings.js";
import type { Vec3 } from "../world/space.js";
import type { Adjusted } from "./adjustments.js";
import type { Place } from "./types.js";

/** One for each Welcome. An owned zone's terms and a new revision of the game change it in place. */
export interface Rules {
  readonly place: Place;
  readonly movement: Movement;
  readonly mechanics: Mechanics;
}

export interface Scene {
  /** Undefined for a cell that is not loaded. */
  form(cell: Vec3): Form | undefined;
  obstacles(kinds: Mechanics["kinds"], except: number | undefined): Obstacle[];
}

/** All that an input moves. */
export interface Bodies {
  readonly player: Body;
  readonly stance: Stance;
  readonly driven: Body | undefined;
  /** Whether a step since the server's word was left to it, for want of a chunk. */
  readonly isBlind: boolean;
}

/** Holds from one You to the next. */
export class Stepper {
  /** The kind of what the player drives, if that can be predicted. */
  readonly #driven: (KindBody & { drive: Drive }) | undefined;
  readonly #fence: Fence | undefined;

  constructor(
    readonly you: You,
    readonly rules: Rules,
    private readonly scene: Scene,
  ) {
    const { place, mechanics } = rules;
    const kind = you.ride && you.driven && mechanics.kinds.get(you.driven.kind);
    this.#driven = kind?.drive && { ...kind, drive: kind.drive };
    this.#fence = place.kind === "hex" ? new Fence(place.grid, place.hex, you.openEdges) : undefined;
  }

  /** Whether inputs move the player, on foot or with what they drive. */
  get isPredicting(): boolean {
    return this.you.health > 0 && (!this.you.ride || !!this.#driven);
  }

  /** As the server has them. It does not say the stance, which stays until the next step. */
  confirmed(stance: Stance): Bodies {
    const bodies = { player: this.you.body, stance, driven: undefined, isBlind: false };
    return this.#driven && this.you.driven
      ? this.#carried(bodies, this.you.driven.body, this.#driven)
      : bodies;
  }

  run(from: Bodies, inputs: readonly (Adjusted & { controls: StepControls })[]): Bodies {
    const isNeeded = inputs.length > 0 && this.isPredicting;
    const obstacles = isNeeded
      ? this.scene.obstacles(this.rules.mechanics.kinds, this.you.ride?.vehicle)
      : [];
    return inputs.reduce((bodies, input) => this.#step(bodies, input, obstacles), from);
  }

  #step(from: Bodies, input: Adjusted & { controls: StepControls }, obstacles: Obstacle[]): Bodies {
    const { controls } = input;
    const turned: Bodies = { ...from, player: { ...from.player, yaw: controls.yaw } };
    if (!this.isPredicting) return { ...turned, stance: "standing" };
    const { movement, mechanics } = this.rules;
    const { position } = from.driven ?? from.player;
    const near = obstacles.filter((obstacle) => isNear(obstacle, position, this.#driven?.sizeMm));
    let isBlind = false;
    const forms = (cell: Vec3) => {
      const form = this.scene.form(cell);
      isBlind ||= !form;
      return form ?? AIR_FORM;
    };
    let to: Bodies;
    if (this.#driven && from.driven) {
      const { drive, sizeMm } = this.#driven;
      const body = stepDriven(
        drive,
        sizeMm,
        movement,
        mechanics.modes,
        from.driven,
        controls,
        this.#fence,
        forms,
        near,
      );
      to = this.#carried(turned, body, this.#driven);
    } else {
      const mover = Mover.player(applyOverrides(input.overrides, movement), mechanics.modes);
      const thrown = input.impulses.reduce(addImpulse, from.player);
      const { body, stance } = mover.step(thrown, controls, this.#fence, forms, near);
      to = { ...from, player: body, stance };
    }
    return isBlind ? { ...turned, isBlind } : to;
  }

  #carried(bodies: Bodies, driven: Body, { seatMm }: KindBody): Bodies {
    const player = { ...bodies.player, position: seat(driven, seatMm), velocity: driven.velocity };
    return { ...bodies, player, stance: "standing", driven };
  }
}
