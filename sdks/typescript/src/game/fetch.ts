/** Fetches what control knows of a game. None of it needs a login. */

import { type Api, type Schemas, unwrap } from "../api/http.js";
import { Game } from "./game.js";

const MARKS_PER_PAGE = 1000;

/** Which of a cluster's games. With neither field, that of the default world. */
export interface GameChoice {
  /** A game's name or id. */
  game?: string;
  /** The id of a hex or an owned zone, for the game that it runs. */
  zone?: string;
}

export async function fetchGame(api: Api, { game, zone }: GameChoice = {}): Promise<Game> {
  const call = api.GET("/api/game", { params: { query: { game, zone } } });
  const info = await unwrap(call);
  // Of several URLs, the one that answered serves the art too.
  const [url] = (await call).response.url.split("?");
  return new Game(info, `${url}/files/`);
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
