/** Gives a session the real clock, timer, sockets and API, and waits until the player is in. */

import { type Api, unwrap } from "../api/http.js";
import { fetchGame } from "../game/fetch.js";
import { socketsFor, type TransportChoice } from "../links/transport.js";
import { askForSeat } from "./destination.js";
import { type Host, LiveSession } from "./live.js";
import type { Destination, Session } from "./types.js";

export interface JoinOptions extends Destination {
  /** Goes to the world or zone where the player is or left, in place of the destination. A new player goes to the default world. */
  resume?: boolean;
  /** Metres around the player within which chunks load: 96 by default, at most 512. */
  viewDistance?: number;
  /** By default `auto`: each connection tries WebTransport where the platform has it, and then WebSocket. */
  transport?: TransportChoice;
  /** Gives up the join. It has no effect once the session has begun. */
  signal?: AbortSignal;
}

export async function startSession(api: Api, options: JoinOptions): Promise<Session> {
  const { resume, viewDistance, signal, transport = "auto" } = options;
  const sockets = socketsFor(transport);
  signal?.throwIfAborted();
  const ended = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const host: Host = {
    now: () => performance.now(),
    open: sockets.open,
    join: (isFirst) => askForSeat(api, isFirst && !resume ? options : undefined),
    seatAt: (destination) => askForSeat(api, destination),
    game: (zone) => fetchGame(api, { zone }),
    async resets(id) {
      const { resets = 0 } = await unwrap(api.GET("/api/worlds/{id}", { params: { path: { id } } }));
      return resets;
    },
    async chunks(id, chunks) {
      const body = { chunks: chunks.map(({ x, y, z }) => [x, y, z]) };
      const call = api.POST("/api/zones/{id}/chunks", {
        params: { path: { id } },
        body,
        parseAs: "arrayBuffer",
      });
      return new Uint8Array(await unwrap(call));
    },
    // Set afresh from each network event, as browsers throttle a long chain of timers hardest.
    wakeIn(ms) {
      clearTimeout(timer);
      if (!ended.signal.aborted) timer = setTimeout(() => session.poll(), Math.ceil(ms));
    },
  };
  const session = new LiveSession(host);
  if (viewDistance !== undefined) session.blocks.viewDistance = viewDistance;

  const hurry = () => session.hurry();
  globalThis.document?.addEventListener("visibilitychange", hurry, { signal: ended.signal });
  globalThis.addEventListener?.("online", hurry, { signal: ended.signal });

  session.on("status", ({ state }) => {
    if (state !== "closed") return;
    ended.abort();
    clearTimeout(timer);
  });

  const giveUp = () => session.close();
  signal?.addEventListener("abort", giveUp);
  try {
    await session.join();
    return session;
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", giveUp);
  }
}
