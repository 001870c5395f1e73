/** Offers the leaderboards in the menu while the player's world has any. */

import type { Client, Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";

export class Boards {
  private readonly button = byId("open-scores");

  constructor(
    private readonly client: Client,
    private readonly session: Session,
  ) {
    session.on("travel", () => {
      this.button.hidden = true;
      void this.check();
    });
    void this.check();
  }

  /** A board appears with its first score, so this asks afresh. It says whether there is one. */
  async check(): Promise<boolean> {
    const world = this.world;
    if (world === undefined) return false;
    const boards = await this.client.leaderboards.list(world).catch(() => undefined);
    if (boards && world === this.world) this.button.hidden = boards.length === 0;
    return !this.button.hidden;
  }

  private get world(): string | undefined {
    const { place } = this.session;
    return place.kind === "hex" ? place.worldId : undefined;
  }
}
