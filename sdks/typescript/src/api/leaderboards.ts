/** Reads the leaderboards that a world's game keeps. None of it needs a login. */

import { HexshardError } from "../error.js";
import { type Api, type Schemas, unwrap } from "./http.js";

export class Leaderboards {
  constructor(private readonly api: Api) {}

  async list(world: string): Promise<Schemas["Leaderboard"][]> {
    const params = { path: { id: world } };
    return (await unwrap(this.api.GET("/api/worlds/{id}/leaderboards", { params }))).leaderboards;
  }

  /** Highest first. Pages count from 1. */
  page(
    world: string,
    board: string,
    query: { page?: number; limit?: number } = {},
  ): Promise<{ rows: Schemas["LeaderboardRow"][]; pagination: Schemas["Pagination"] }> {
    const params = { path: { id: world, board }, query };
    return unwrap(this.api.GET("/api/worlds/{id}/leaderboards/{board}", { params }));
  }

  /** `player` is an id or a name. Undefined if they have no score there. */
  async rowOf(world: string, board: string, player: string): Promise<Schemas["LeaderboardRow"] | undefined> {
    const params = { path: { id: world, board, player } };
    try {
      return await unwrap(this.api.GET("/api/worlds/{id}/leaderboards/{board}/players/{player}", { params }));
    } catch (error) {
      if (error instanceof HexshardError && error.code === "not_found") return undefined;
      throw error;
    }
  }
}
