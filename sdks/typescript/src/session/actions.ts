/** What the player asks of the server: each request as a promise, and each edit shown until its answer. */

import type { ChunkStore, Prediction } from "../blocks/store.js";
import type { BlockView } from "../blocks/view.js";
import { HexshardError, type Refusal } from "../error.js";
import type { Game } from "../game/game.js";
import type { ClientMessage, Request } from "../wire/client.js";
import type { Mechanics } from "../wire/mechanics.js";
import { AIR, isSolid } from "../world/block.js";
import { AIR_FORM, DOOR_OPEN } from "../world/form.js";
import { isWithin, type Vec3 } from "../world/space.js";
import type { Pilot } from "./pilot.js";
import { Requests } from "./requests.js";

const CLOSED: Refusal = { code: "closed", message: "the session has ended" };
const TRAVELLED: Refusal = { code: "closed", message: "the player travelled on before the answer came" };

export interface ActionContext {
  now(): number;
  game(): Game;
  mechanics(): Mechanics;
  mayBuildAt(cell: Vec3): boolean;
  send(message: ClientMessage): void;
  refused(refusal: Refusal): void;
}

export class Actions {
  readonly requests = new Requests();
  #isStopped = false;

  constructor(
    private readonly store: ChunkStore,
    private readonly blocks: BlockView,
    private readonly pilot: Pilot,
    private readonly context: ActionContext,
  ) {}

  request(request: Request): Promise<void> {
    const outcome = new Promise<void>((resolve, reject) => {
      const refuse = (refusal: Refusal) => {
        reject(new HexshardError(refusal));
        if (refusal.code !== CLOSED.code) this.context.refused(refusal);
      };
      const fault = this.#isStopped ? CLOSED : this.requests.check(request);
      if (fault) return refuse(fault);
      // The server judges reach from where the inputs so far have put the body.
      this.pilot.advance();
      const prediction = this.#predict(request);
      const message = this.requests.add(request, (refusal) => {
        if (refusal) {
          if (prediction) this.store.withdraw(prediction);
          refuse(refusal);
        } else {
          if (prediction) this.store.accept(prediction, this.context.now());
          resolve();
        }
      });
      this.context.send(message);
    });
    // The `refused` event reports it, so a caller who does not await is not to be faulted.
    outcome.catch(() => {});
    return outcome;
  }

  stopDigging(): void {
    this.requests.giveUpRemoves((cell) => this.#isSlow(cell));
    this.context.send({ kind: "stopDigging" });
  }

  /** For a server that has just taken over. */
  again(): ClientMessage[] {
    return this.requests.again();
  }

  /** What was asked in one space must not be asked again in another. */
  restart(): void {
    this.requests.refuseAll(TRAVELLED);
  }

  stop(): void {
    this.#isStopped = true;
    this.requests.refuseAll(CLOSED);
  }

  #isSlow(cell: Vec3): boolean {
    return this.context.mechanics().slowBlocks.has(this.blocks.get(cell) ?? AIR);
  }

  #predict(request: Request): Prediction | undefined {
    if (request.kind !== "place" && request.kind !== "remove" && request.kind !== "open") return undefined;
    const shown = this.blocks.get(request.cell);
    const block = shown === undefined ? undefined : this.#outcome(request, shown);
    return shown === undefined || block === undefined
      ? undefined
      : this.store.predict(request.cell, block, shown);
  }

  /** What the edit leaves in its cell. One that is bound to be refused is not shown, nor one that takes time. */
  #outcome(edit: Extract<Request, { cell: Vec3 }>, shown: number): number | undefined {
    const { cell } = edit;
    if (edit.kind === "open") {
      const door = this.context.game().block(shown);
      if (door?.shape !== "door") return undefined;
      const block = door.id + ((shown - door.id) % DOOR_OPEN) + (edit.open ? DOOR_OPEN : 0);
      return block === shown || this.#isInTheWay(cell, block) ? undefined : block;
    }
    if (!this.context.mayBuildAt(cell)) return undefined;
    if (edit.kind === "remove") return isSolid(shown) && !this.#isSlow(cell) ? AIR : undefined;
    return isSolid(shown) || this.#isInTheWay(cell, edit.block) ? undefined : edit.block;
  }

  /** A block in the player's own body would lift them. */
  #isInTheWay(cell: Vec3, block: number): boolean {
    const form = this.blocks.formOf(block);
    return !this.pilot.predictor.fitsAmong((other) => (isWithin(other, cell, cell) ? form : AIR_FORM));
  }
}
