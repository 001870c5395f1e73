/** Asks control for a seat. */

import { type Api, type Schemas, unwrap } from "../api/http.js";
import { HexshardError } from "../error.js";
import type { Ticket } from "../links/link.js";
import type { Destination } from "./types.js";

/** With no destination, the seat is wherever the player is. */
export async function askForSeat(api: Api, destination?: Destination): Promise<Ticket> {
  const join = await (destination
    ? joinAt(api, destination)
    : unwrap(
        api.GET("/api/join" as "/api/zones/{id}/join", {} as never) as Promise<{ data?: Schemas["Join"] }>,
      ));
  return { serverId: join.server_id, url: join.url, token: join.visit_token };
}

async function joinAt(api: Api, { world, zone, friend }: Destination): Promise<Schemas["Join"]> {
  if (zone !== undefined) {
    return unwrap(
      api.GET("/api/zones/{id}/join", { params: { path: { id: zone }, query: { friend } as never } }),
    );
  }
  const id = world ?? (await unwrap(api.GET("/api/worlds"))).worlds.at(0)?.id;
  if (id === undefined) throw new HexshardError({ code: "no_world", message: "the server has no world yet" });
  return unwrap(api.GET("/api/worlds/{id}/join", { params: { path: { id } } }));
}
