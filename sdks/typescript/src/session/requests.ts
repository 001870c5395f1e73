/** The requests that await an answer, and the checks that keep a caller's slip from ending the connection. */

import { MAX_U16, MAX_U32, outside, shown } from "../checks.js";
import type { Refusal } from "../error.js";
import { type ClientMessage, encodeMessage, MAX_FRAME_BYTES, type Request } from "../wire/client.js";
import { LIMIT_M, type Vec3 } from "../world/space.js";

const MAX_UNANSWERED = 128;

/** Gets nothing for an Accepted. */
export type Answer = (refusal?: Refusal) => void;

export class Requests {
  readonly #unanswered = new Map<number, { request: Request; answer: Answer; isGivenUp?: boolean }>();
  #count = 0;

  /** Why the request cannot be sent, if it cannot. */
  check(request: Request): Refusal | undefined {
    const fault = faultIn(request);
    if (fault) return { code: "bad_request", message: fault };
    if (encodeMessage({ kind: "request", id: MAX_U32, again: true, request }).length > MAX_FRAME_BYTES) {
      return { code: "too_large", message: `a request may take ${MAX_FRAME_BYTES} bytes at most` };
    }
    if (this.#unanswered.size >= MAX_UNANSWERED) {
      return { code: "too_many_pending", message: `${MAX_UNANSWERED} requests await the server already` };
    }
    return undefined;
  }

  add(request: Request, answer: Answer): ClientMessage {
    const id = ++this.#count;
    this.#unanswered.set(id, { request, answer });
    return { kind: "request", id, again: false, request };
  }

  /** An answer may come twice around a crossing. The first counts. */
  answer(id: number, refusal?: Refusal): void {
    const waiting = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    waiting?.answer(refusal);
  }

  /** Gives up each slow Remove that awaits its answer. */
  giveUpRemoves(isSlow: (cell: Vec3) => boolean): void {
    for (const waiting of this.#unanswered.values()) {
      if (waiting.request.kind === "remove" && isSlow(waiting.request.cell)) waiting.isGivenUp = true;
    }
  }

  /** A dig that was given up is given up again, as the old server may not have heard. */
  again(): ClientMessage[] {
    return [...this.#unanswered].flatMap(([id, { request, isGivenUp }]): ClientMessage[] => {
      const message = { kind: "request", id, again: true, request } as const;
      return isGivenUp ? [message, { kind: "stopDigging" }] : [message];
    });
  }

  refuseAll(refusal: Refusal): void {
    for (const id of this.#unanswered.keys()) this.answer(id, refusal);
  }
}

function faultIn(request: Request): string | undefined {
  switch (request.kind) {
    case "place":
      return cellFault(request.cell) ?? outside("block", request.block, 0, MAX_U16);
    case "remove":
      return cellFault(request.cell);
    case "give":
      return (
        outside("entity", request.entity, 0, Number.MAX_SAFE_INTEGER) ??
        outside("item", request.item, 0, MAX_U16) ??
        outside("count", request.count, 1, MAX_U32)
      );
    case "giveUnique":
      return (
        outside("entity", request.entity, 0, Number.MAX_SAFE_INTEGER) ??
        outside("id", request.id, 0, Number.MAX_SAFE_INTEGER)
      );
    case "moveItems":
      return (
        outside("grid", request.grid, 0, MAX_U16) ??
        outside("item", request.item, 0, MAX_U16) ??
        outside("count", request.count, 1, MAX_U32) ??
        outside("unique", request.unique ?? 0, 0, Number.MAX_SAFE_INTEGER)
      );
    case "open":
      if (typeof request.open !== "boolean") return `open is ${shown(request.open)}: give true or false`;
      return cellFault(request.cell);
    case "interact":
      return outside("entity", request.entity, 0, Number.MAX_SAFE_INTEGER);
    case "group":
      return outside("group", request.number, 0, MAX_U32);
    default:
      return undefined;
  }
}

function cellFault(cell: Vec3): string | undefined {
  return (["x", "y", "z"] as const).map((axis) => outside(axis, cell[axis], -LIMIT_M, LIMIT_M)).find(Boolean);
}
