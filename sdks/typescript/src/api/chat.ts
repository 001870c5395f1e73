/** The player's chat groups and block list. Wherever a `player` is taken, it is an id or a name. */

import { type Api, type Schemas, unwrap } from "./http.js";

export class ChatGroups {
  constructor(private readonly api: Api) {}

  /** The player's groups with their members, and the invitations that await an answer. */
  list(): Promise<Schemas["ChatGroups"]> {
    return unwrap(this.api.GET("/api/groups"));
  }

  /** Its `id` is its channel. */
  create(name: string): Promise<Schemas["ChatGroup"]> {
    return unwrap(this.api.POST("/api/groups", { body: { name } }));
  }

  invite(id: string, player: string): Promise<Schemas["ChatGroup"]> {
    return unwrap(this.api.POST("/api/groups/{id}/invites", { params: { path: { id } }, body: { player } }));
  }

  /** Accepts an invitation. */
  join(id: string): Promise<Schemas["ChatGroup"]> {
    return unwrap(this.api.POST("/api/groups/{id}/join", { params: { path: { id } } }));
  }

  /** Also declines an invitation. */
  async leave(id: string): Promise<void> {
    await this.remove(id, (await unwrap(this.api.GET("/api/me"))).player_id);
  }

  /** For the group's owner. Also withdraws an invitation. */
  async remove(id: string, player: string): Promise<void> {
    await this.api.DELETE("/api/groups/{id}/members/{player}", { params: { path: { id, player } } });
  }
}

/** Those whose lines, whispers, invitations and friend requests do not reach the player. They are not told. */
export class BlockList {
  constructor(private readonly api: Api) {}

  async list(): Promise<Schemas["Person"][]> {
    return (await unwrap(this.api.GET("/api/me/blocks"))).blocks;
  }

  add(player: string): Promise<Schemas["Person"]> {
    return unwrap(this.api.PUT("/api/me/blocks/{player}", { params: { path: { player } } }));
  }

  async remove(player: string): Promise<void> {
    await this.api.DELETE("/api/me/blocks/{player}", { params: { path: { player } } });
  }
}
