/** Asks control for a seat. */

import { type Api, type Schemas, unwrap } from "../api/http.js";
import { HexshardError, type Refusal } from "../error.js";
import type { Seat } from "./arrivals.js";
import { worldOf } from "./place.js";
import type { Destination } from "./types.js";

const WORLDS_PER_PAGE = 50;
const NO_WORLD: Refusal = { code: "no_world", message: "the server has no world yet" };

/** With no destination, the seat is wherever the player is. */
export async function askForSeat(api: Api, destination?: Destination): Promise<Seat> {
  const join = await (destination ? joinAt(api, destination) : unwrap(api.GET("/api/join")));
  const { server_id: serverId, url, visit_token: token, zone_id: zoneId } = join;
  return { serverId, url, token, zoneId };
}

async function joinAt(api: Api, { world, zone, friend }: Destination): Promise<Schemas["Join"]> {
  if (zone !== undefined) {
    // A hex has one server, so a friend is found there without asking.
    const query = worldOf(zone) === undefined ? { friend } : {};
    return unwrap(api.GET("/api/zones/{id}/join", { params: { path: { id: zone }, query } }));
  }
  const id = world ?? (await defaultWorld(api));
  return unwrap(api.GET("/api/worlds/{id}/join", { params: { path: { id } } }));
}

/** While that is closed, the oldest that is open to all stands in. With none, the server says why it is refused. */
async function defaultWorld(api: Api): Promise<string> {
  const all: Schemas["World"][] = [];
  for (let page = 1, pages = 1; page <= pages; page++) {
    const query = { page, limit: WORLDS_PER_PAGE };
    const { worlds, pagination } = await unwrap(api.GET("/api/worlds", { params: { query } }));
    const found = worlds.find(({ is_default, status }) => is_default && status !== "closed");
    if (found) return found.id;
    all.push(...worlds);
    pages = pagination.pages;
  }
  const standIn = all.find(({ status, portals_only }) => status === "open" && !portals_only) ?? all.at(0);
  if (!standIn) throw new HexshardError(NO_WORLD);
  return standIn.id;
}
