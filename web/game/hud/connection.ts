/** The banner that says why the player is not in their world just now, or what has become of it. */

import { type Client, HexshardError, type Place, type Schemas, type Session, unwrap } from "@hexshard/sdk";
import { byId, showText } from "../dom.ts";
import { explainReconnect } from "../explain.ts";
import { toast } from "./messages.ts";

const ASK_EVERY_MS = 1000;
/** How long the banner stays once the player is back. */
const NEWS_MS = 12_000;

type WorldState = Pick<Schemas["World"], "name" | "status">;

const DELETED: WorldState = { name: "Your world", status: "deleting" };

export class ConnectionBanner {
  private readonly banner = byId("connection");
  /** The player's world, as last heard since they lost their connection. */
  private world: WorldState | undefined;
  private isWatching = false;
  private wasLost = false;
  private news: string | undefined;
  private newsTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly client: Client,
    private readonly session: Session,
  ) {
    session.on("status", () => this.followStatus());
    session.on("travel", ({ from, to }) => void this.explainTravel(from, to));
    session.on("reset", () => {
      this.wasLost = false;
      this.announce(`${this.world?.name ?? "This world"} has been reset.`);
    });
    this.followStatus();
  }

  private followStatus(): void {
    const { status } = this.session;
    if (status.state === "playing" && this.wasLost) toast("Connected again.");
    this.wasLost = status.state === "reconnecting" && status.reason.code !== "moved";
    if (status.state === "reconnecting") void this.watchWorld();
    else this.world = undefined;
    this.draw();
  }

  /** A server that stops does not say why, but the world's status does. */
  private async watchWorld(): Promise<void> {
    if (this.isWatching) return;
    this.isWatching = true;
    while (this.isAway) {
      const { place } = this.session;
      const world = await this.worldAt(place);
      if (this.isAway && place === this.session.place) this.world = world ?? this.world;
      this.draw();
      await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    }
    this.isWatching = false;
  }

  private get isAway(): boolean {
    return this.session.status.state === "reconnecting";
  }

  private async explainTravel(from: Place, to: Place): Promise<void> {
    this.announce(undefined);
    if (from.kind !== "hex" || to.kind !== "hex") return;
    this.wasLost = false;
    const [left, entered] = await Promise.all([this.worldAt(from), this.worldAt(to)]);
    const { place } = this.session;
    if (!entered || place.kind !== "hex" || place.worldId !== to.worldId) return;
    const arrival = `You are now in ${entered.name}.`;
    if (left && isShut(left)) this.announce(`${left.name} has closed. ${arrival}`);
    else toast(arrival);
  }

  /** Undefined for an owned zone, and while control is away. */
  private async worldAt(place: Place): Promise<WorldState | undefined> {
    if (place.kind !== "hex") return undefined;
    try {
      return await unwrap(
        this.client.api.GET("/api/worlds/{id}", { params: { path: { id: place.worldId } } }),
      );
    } catch (error) {
      return error instanceof HexshardError && error.code === "not_found" ? DELETED : undefined;
    }
  }

  private announce(news: string | undefined): void {
    this.news = news;
    clearTimeout(this.newsTimer);
    if (news) this.newsTimer = setTimeout(() => this.announce(undefined), NEWS_MS);
    this.draw();
  }

  private draw(): void {
    const { status } = this.session;
    if (status.state !== "reconnecting") return showText(this.banner, this.news);
    showText(this.banner, (this.world && explainWorld(this.world)) ?? explainReconnect(status));
  }
}

function isShut({ status }: WorldState): boolean {
  return status === "closed" || status === "deleting";
}

function explainWorld(world: WorldState): string | undefined {
  if (world.status === "resetting") return `${world.name} is being reset. You will be back when it is done.`;
  return isShut(world) ? `${world.name} has closed. You are being taken to another world.` : undefined;
}
