/** Typed calls to the HTTP API, and their failures as `HexshardError`s. */

import createClient, { type Client } from "openapi-fetch";
import { HexshardError } from "../error.js";
import type { components, paths } from "./schema.js";

/** The API's bodies by name, as in `Schemas["World"]`. */
export type Schemas = components["schemas"];

/**
 * Every route of the OpenAPI file, as in `api.GET("/api/worlds/{id}/hexes", { params: { path: { id } } })`.
 * A call that fails or is refused rejects with a {@link HexshardError}.
 */
export type Api = Client<paths>;

/** Where a caller's bearer token comes from. */
export interface Bearer {
  current(): string | undefined;
  /** Called after a 401 to `refused`. Says whether there is now another token to try. */
  renew?(refused: string): Promise<boolean>;
}

export type Transport = (request: Request) => Promise<Response>;

const TIMEOUT_MS = 30_000;

/**
 * The API at `url`, which may have a path prefix and, in a browser, may be relative to the page.
 * `key` is the admin key or the server key.
 */
export function createApi(url: string | URL, key?: string): Api {
  return connectApi(url, { current: () => key });
}

/** The body of a call's reply: `const { worlds } = await unwrap(api.GET("/api/worlds"))`. */
export async function unwrap<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  try {
    return (await call).data as Body;
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    const message = "the reply is not JSON: is this the URL of a Hexshard server?";
    throw new HexshardError({ code: "bad_reply", message }, 0, { cause });
  }
}

export function connectApi(url: string | URL, bearer: Bearer, transport: Transport = fetchInTime): Api {
  const { origin, pathname } = new URL(url, globalThis.location?.href);
  return createClient<paths>({
    baseUrl: origin + pathname,
    async fetch(request) {
      const token = bearer.current();
      let response = await send(request.clone(), token, transport);
      if (response.status === 401 && token && (await bearer.renew?.(token))) {
        response = await send(request, bearer.current(), transport);
      }
      if (response.status >= 400) throw await refusalIn(response, origin);
      return response;
    },
  });
}

function fetchInTime(request: Request): Promise<Response> {
  // Not `AbortSignal.any`: older browsers lack it, and Node 20 can collect its timeout before it fires.
  const limit = new AbortController();
  request.signal.addEventListener("abort", () => limit.abort(request.signal.reason));
  setTimeout(() => limit.abort(), TIMEOUT_MS).unref?.();
  return fetch(request, { signal: limit.signal });
}

async function send(request: Request, token: string | undefined, transport: Transport): Promise<Response> {
  try {
    if (token) request.headers.set("Authorization", `Bearer ${token}`);
  } catch {
    // The platform's own error would quote the secret.
    throw new HexshardError({ code: "unauthorized", message: "the key has characters that no key has" });
  }
  request.signal.throwIfAborted();
  try {
    return await transport(request);
  } catch (cause) {
    if (request.signal.aborted) throw cause;
    const message = `no answer from ${new URL(request.url).origin}`;
    throw new HexshardError({ code: "network", message }, 0, { cause });
  }
}

async function refusalIn(response: Response, origin: string): Promise<HexshardError> {
  const body = await response.json().catch(() => undefined);
  const refusal =
    typeof body?.error === "string"
      ? { code: body.error, message: String(body.message) }
      : { code: "bad_reply", message: `${origin} answered ${response.status}` };
  return new HexshardError(refusal, response.status);
}
