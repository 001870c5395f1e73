/** Keeps what the API says of the owned zone that the player is in, and the images of its blocks. */

import { type Client, type Schemas, type Session, unwrap } from "@hexshard/sdk";
import { toast } from "../hud/messages.ts";
import { fetchImage } from "./images.ts";

const POLL_MS = 10_000;

export interface EstateListener {
  /** Undefined in a world, and until the API has answered. */
  zone(zone: Schemas["Zone"] | undefined): void;
  /** By block. */
  images(images: ReadonlyMap<number, ImageData>): void;
}

export class Estate {
  /** By asset. Null for one that is no image that this browser can read. */
  private images = new Map<string, ImageData | null>();
  private shownTextures = "{}";
  private askings = 0;

  constructor(
    private readonly client: Client,
    private readonly session: Session,
    private readonly listener: EstateListener,
  ) {
    setInterval(() => document.hidden || this.refresh(), POLL_MS);
    session.on("travel", () => {
      listener.zone(undefined);
      this.show({});
    });
    session.on("place", () => void this.refresh());
    void this.refresh();
  }

  async refresh(): Promise<void> {
    const { place, status } = this.session;
    const asking = ++this.askings;
    if (place.kind !== "owned" || status.state === "closed") return;
    try {
      const zone = await unwrap(
        this.client.api.GET("/api/zones/{id}", { params: { path: { id: place.zoneId } } }),
      );
      if (asking !== this.askings) return;
      this.listener.zone(zone);
      for (const asset of Object.values(zone.textures)) {
        if (this.images.has(asset)) continue;
        const image = await fetchImage(this.client.api, zone.id, asset);
        if (!image) toast("One of this zone's textures is not a readable image.", "warning");
        this.images.set(asset, image ?? null);
        if (asking !== this.askings) return;
      }
      this.show(zone.textures);
    } catch {
      // Play goes on while the API is away, and the next poll asks again.
    }
  }

  private show(textures: Record<string, string>): void {
    if (JSON.stringify(textures) === this.shownTextures) return;
    this.shownTextures = JSON.stringify(textures);
    this.images = new Map([...this.images].filter(([asset]) => Object.values(textures).includes(asset)));
    const byBlock = Object.entries(textures).flatMap(([block, asset]) => {
      const image = this.images.get(asset);
      return image ? [[Number(block), image] as const] : [];
    });
    this.listener.images(new Map(byBlock));
  }
}
