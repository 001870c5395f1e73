/** The chat channels that the player can speak in, and their names. */

import type { Channel, Client, Session } from "@hexshard/sdk";

export interface NamedChannel {
  /** Undefined for what is said aloud. */
  readonly id: Channel | undefined;
  readonly name: string;
}

export const NEARBY: NamedChannel = { id: undefined, name: "Nearby" };
export const WORLD: NamedChannel = { id: "world", name: "World" };
export const FACTION: NamedChannel = { id: "faction", name: "Faction" };

export class Channels {
  /** The player's chat groups, as last heard. */
  groups: readonly NamedChannel[] = [];
  /** The groups whose names have been asked for, so that one which the player has left is asked for only once. */
  private readonly lookUps = new Map<Channel, Promise<void>>();
  private askings = 0;

  constructor(
    private readonly client: Client,
    private readonly session: Session,
  ) {}

  get open(): NamedChannel[] {
    const { place, player } = this.session;
    const ofWorld = place.kind !== "hex" ? [] : player.faction ? [WORLD, FACTION] : [WORLD];
    return [NEARBY, ...ofWorld, ...this.groups];
  }

  /** Undefined for a chat group that is not known. */
  nameOf(channel: Channel): string | undefined {
    return [WORLD, FACTION, ...this.groups].find(({ id }) => id === channel)?.name;
  }

  /** For a group that the player may have joined in another tab. */
  async lookUp(channel: Channel): Promise<string | undefined> {
    if (!this.lookUps.has(channel)) this.lookUps.set(channel, this.refresh());
    await this.lookUps.get(channel);
    return this.nameOf(channel);
  }

  async refresh(): Promise<void> {
    const asking = ++this.askings;
    try {
      const { groups } = await this.client.chatGroups.list();
      if (asking === this.askings) this.groups = groups.map(({ id, name }) => ({ id, name }));
    } catch {
      // Play goes on while the API is away, with the groups as they were.
    }
  }
}
