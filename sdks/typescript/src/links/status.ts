/** How a session's connection stands, and which refusals are worth another try. */

import type { Refusal } from "../error.js";

export type Status =
  | { readonly state: "connecting" }
  | { readonly state: "playing" }
  /**
   * `reason` ended the connection, and `lastError` the latest attempt at a new one. A `moved` with nowhere
   * to go becomes `server_gone`.
   */
  | {
      readonly state: "reconnecting";
      readonly reason: Refusal;
      readonly attempt: number;
      readonly lastError?: Refusal;
    }
  /** For good. After {@link Session.close} the code is `left`. */
  | { readonly state: "closed"; readonly reason: Refusal };

export const SILENCE: Refusal = { code: "no_answer", message: "the server has stopped answering" };
export const NO_WELCOME: Refusal = { code: "no_answer", message: "the server did not answer in time" };
export const STALE_WELCOME: Refusal = {
  code: "server_gone",
  message: "that server no longer holds the player",
};
const STOPPED: Refusal = { code: "server_gone", message: "the server has stopped" };
export const TRAVELLING: Refusal = { code: "moved", message: "the player is on the way to another zone" };
export const INTERRUPTED: Refusal = { code: "moved", message: "the player went elsewhere before arriving" };

const FINAL = new Set([
  "replaced",
  "kicked",
  "banned",
  "left",
  "unsupported_version",
  "bad_message",
  "too_large",
  "unauthorized",
  "forbidden",
  "not_found",
]);
/** A caller who has yet to get in would rather hear of these than wait them out. */
const FINAL_AT_FIRST = new Set(["zone_full", "rate_limited", "bad_request", "no_world"]);
/** Control is away too, or has no node left. */
const NOWHERE_TO_GO = new Set(["network", "bad_reply", "unavailable", "no_server"]);
const FIRST_JOIN_ATTEMPTS = 6;

export function endsSession({ code }: Refusal): boolean {
  return FINAL.has(code);
}

/**
 * Why a connection ended, in the light of a failed attempt at a new one. A server that is shutting down says `moved`
 * whether or not there is another to take over.
 */
export function revisedReason(reason: Refusal, lastError: Refusal): Refusal {
  return reason.code === "moved" && NOWHERE_TO_GO.has(lastError.code) ? STOPPED : reason;
}

export function endsFirstJoin(refusal: Refusal, attempts: number): boolean {
  return endsSession(refusal) || FINAL_AT_FIRST.has(refusal.code) || attempts >= FIRST_JOIN_ATTEMPTS;
}
