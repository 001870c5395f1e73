/** Fetches what control knows of the game. None of it needs a login. */

import { type Api, type Schemas, unwrap } from "../api/http.js";
import { Game } from "./game.js";

const MARKS_PER_PAGE = 1000;

export async function fetchGame(api: Api, signal?: AbortSignal): Promise<Game> {
  const call = api.GET("/api/game", { signal });
  const info = await unwrap(call);
  // Of several URLs, the one that answered serves the art too.
  return new Game(info, `${(await call).response.url}/files/`);
}

/** Every hex of a world that the game has given an owner, a contester or a label. */
export async function fetchMarks(api: Api, world: string): Promise<Schemas["HexMark"][]> {
  const all = [];
  for (let page = 1; ; page++) {
    const params = { path: { id: world }, query: { page, limit: MARKS_PER_PAGE } };
    const { marks, pagination } = await unwrap(api.GET("/api/worlds/{id}/marks", { params }));
    all.push(...marks);
    if (page >= pagination.pages) return all;
  }
}
