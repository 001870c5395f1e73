/** What the player asks of the server: each request as a promise, and each edit shown until its answer. */

import type { ChunkStore, Prediction } from "../blocks/store.js";
import type { BlockView } from "../blocks/view.js";
import { HexshardError, type Refusal } from "../error.js";
import type { ClientMessage, Request } from "../wire/client.js";
import { AIR } from "../world/block.js";
import { overlaps } from "../world/movement.js";
import type { Vec3 } from "../world/space.js";
import type { Pilot } from "./pilot.js";
import { Requests } from "./requests.js";

const CLOSED: Refusal = { code: "closed", message: "the session has ended" };
const TRAVELLED: Refusal = { code: "closed", message: "the player travelled on before the answer came" };

export interface ActionContext {
  now(): number;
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

  /** What was asked in one space must not be asked again in another. */
  restart(): void {
    this.requests.refuseAll(TRAVELLED);
  }

  stop(): void {
    this.#isStopped = true;
    this.requests.refuseAll(CLOSED);
  }

  /** An edit that is bound to be refused is not shown: a block in the player's own body would lift them. */
  #predict(request: Request): Prediction | undefined {
    if (request.kind !== "place" && request.kind !== "remove") return undefined;
    const { cell } = request;
    const shown = this.blocks.get(cell);
    if (shown === undefined || !this.context.mayBuildAt(cell)) return undefined;
    const isFree = this.blocks.passable.has(shown);
    if (request.kind === "remove") return isFree ? undefined : this.store.predict(cell, AIR, shown);
    const fits = isFree && !overlaps(this.pilot.predictor.body.position, cell);
    return fits ? this.store.predict(cell, request.block, shown) : undefined;
  }
}
