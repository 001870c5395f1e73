/** Whole lists, gathered from the API's pages. */

import { type Api, fetchGame, type Game, unwrap } from "@hexshard/sdk";
import type { AnyServer, GameSummary, Node, Pagination, Player, Server, World } from "./types.ts";

async function allPages<Page extends { pagination: Pagination }>(
  fetchPage: (page: number) => Promise<Page>,
  mostItems = Infinity,
): Promise<Page[]> {
  const pages = [await fetchPage(1)];
  const { pagination } = pages[0];
  if (pagination.total > mostItems) return [];
  while (pages.length < pagination.pages) pages.push(await fetchPage(pages.length + 1));
  return pages;
}

export async function allWorlds(api: Api): Promise<World[]> {
  const pages = await allPages((page) =>
    unwrap(api.GET("/api/worlds", { params: { query: { page, limit: 50 } } })),
  );
  return pages.flatMap(({ worlds }) => worlds);
}

export async function allGames(api: Api): Promise<GameSummary[]> {
  return (await unwrap(api.GET("/api/games"))).games;
}

/** The whole of each game, by its id. */
export async function gamesById(api: Api, ids: Iterable<string>): Promise<Map<string, Game>> {
  const games = await Promise.all([...new Set(ids)].map((game) => fetchGame(api, { game })));
  return new Map(games.map((game) => [game.id, game]));
}

export async function allNodes(api: Api): Promise<Node[]> {
  const pages = await allPages((page) =>
    unwrap(api.GET("/api/admin/nodes", { params: { query: { page, limit: 1000 } } })),
  );
  return pages.flatMap(({ nodes }) => nodes);
}

export function isHexServer(server: AnyServer): server is Server {
  return server.world_id !== null;
}

/** The online servers of one world's hexes, or of all worlds. */
export async function hexServers(api: Api, world_id?: string): Promise<Server[]> {
  return (await allServers(api, world_id)).filter(isHexServer);
}

export async function allServers(api: Api, world_id?: string): Promise<AnyServer[]> {
  const pages = await allPages((page) =>
    unwrap(api.GET("/api/admin/servers", { params: { query: { world_id, page, limit: 1000 } } })),
  );
  return pages.flatMap(({ servers }) => servers);
}

/** Everyone who is online, or nothing if that is more than `most`. */
export async function onlinePlayers(api: Api, most: number): Promise<Player[] | undefined> {
  const pages = await allPages(
    (page) => unwrap(api.GET("/api/admin/players", { params: { query: { online: true, page, limit: 50 } } })),
    most,
  );
  return pages.length > 0 ? pages.flatMap(({ players }) => players) : undefined;
}

export function playersOn(servers: readonly Server[]): number {
  return servers.reduce((sum, server) => sum + server.player_count, 0);
}
