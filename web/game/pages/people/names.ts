/** Goes between players' names and their ids. */

import { type Api, type Schemas, unwrap } from "@hexshard/sdk";

/** Leases and statements hold ids alone, and the API names no player by id. These are the ones met so far. */
const met = new Map<string, string>();

export function meet<Person extends Schemas["Person"]>(people: Person[]): Person[] {
  for (const { player_id, name } of people) met.set(player_id, name);
  return people;
}

export function nameOf(playerId: string): string {
  return met.get(playerId) || `player ${playerId}`;
}

export async function findPlayer(api: Api, name: string): Promise<Schemas["Person"]> {
  return meet([await unwrap(api.GET("/api/players", { params: { query: { name } } }))])[0];
}

/** Learns the names that are likeliest to be needed: the player's friends', and those inside a zone. */
export async function meetNeighbours(api: Api, zone?: string): Promise<void> {
  const query = { limit: 50 };
  const lists = [
    unwrap(api.GET("/api/friends", { params: { query } })).then(({ friends }) =>
      meet<Schemas["Person"]>(friends),
    ),
  ];
  if (zone !== undefined) {
    const params = { path: { id: zone }, query };
    lists.push(unwrap(api.GET("/api/zones/{id}/players", { params })).then(({ players }) => meet(players)));
  }
  // A page can do with ids.
  await Promise.allSettled(lists);
}
