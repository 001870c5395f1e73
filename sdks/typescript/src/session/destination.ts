/** Asks control for a seat. */

import { type Api, type Schemas, unwrap } from "../api/http.js";
import { HexshardError } from "../error.js";
import type { Ticket } from "../links/link.js";
import { worldOf } from "./place.js";
import type { Destination } from "./types.js";

/** With no destination, the seat is wherever the player is. */
export async function askForSeat(api: Api, destination?: Destination): Promise<Ticket> {
  const join = await (destination ? joinAt(api, destination) : unwrap(api.GET("/api/join")));
  return { serverId: join.server_id, url: join.url, token: join.visit_token };
}

async function joinAt(api: Api, { world, zone, friend }: Destination): Promise<Schemas["Join"]> {
  if (zone !== undefined) {
    // A hex has one server, so a friend is found there without asking.
    const query = worldOf(zone) === undefined ? { friend } : {};
    return unwrap(api.GET("/api/zones/{id}/join", { params: { path: { id: zone }, query } }));
  }
  const id = world ?? (await unwrap(api.GET("/api/worlds"))).worlds.at(0)?.id;
  if (id === undefined) throw new HexshardError({ code: "no_world", message: "the server has no world yet" });
  return unwrap(api.GET("/api/worlds/{id}/join", { params: { path: { id } } }));
}
