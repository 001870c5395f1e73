/** The one shape that every failure takes. */

/** A named no. `code` is stable, for programs; `message` is for people. */
export interface Refusal {
  readonly code: string;
  readonly message: string;
}

/**
 * A refusal from the server, or a failure on the way to it. Besides the server's codes there are
 * `network`, `no_answer`, `bad_reply`, `no_world`, `no_webtransport` and `closed`.
 */
export class HexshardError extends Error implements Refusal {
  override readonly name = "HexshardError";
  readonly code: string;
  /** The HTTP status, or 0 if there was none. */
  readonly status: number;

  constructor(refusal: Refusal, status = 0, options?: ErrorOptions) {
    super(refusal.message, options);
    this.code = refusal.code;
    this.status = status;
  }
}

/** One that is an error already keeps its status and cause. */
export function errorOf(refusal: Refusal): HexshardError {
  return refusal instanceof HexshardError ? refusal : new HexshardError(refusal);
}

/** Whatever was thrown, as a {@link HexshardError}. What has no code came from the platform's networking. */
export function asHexshardError(cause: unknown): HexshardError {
  if (cause instanceof HexshardError) return cause;
  return new HexshardError({ code: "network", message: "the connection to the server failed" }, 0, { cause });
}
