/** Keeps the statuses of the hexes around the player fresh, and the game's marks on them. */

import { type Client, fetchMarks, type Hex, ringOf, type Schemas, type Session, unwrap } from "@hexshard/sdk";

const POLL_MS = 4000;
const PAGE = 1000;
/** Statuses are fetched for at least this many rings on either side of the player's. */
const MAP_RINGS = 4;

/** How many hexes lie within a ring, which is also where the next ring starts in the API's list. */
const hexesWithin = (ring: number) => (ring < 0 ? 0 : 3 * ring * (ring + 1) + 1);

function byPlace<Listed extends Hex>(list: readonly Listed[]): Map<string, Listed> {
  return new Map(list.map((hex) => [`${hex.q},${hex.r}`, hex]));
}

export class Atlas {
  private hexes = new Map<string, Schemas["HexSummary"]>();
  private marks = new Map<string, Schemas["HexMark"]>();
  /** Counts the times that all that was known has been dropped. */
  private clearings = 0;
  private isFetching = false;

  constructor(
    private readonly client: Client,
    private readonly session: Session,
  ) {
    setInterval(() => void this.refresh(), POLL_MS);
    session.on("place", () => void this.refresh());
    session.on("travel", () => this.clear());
    session.on("reset", () => this.clear());
    void this.refresh();
  }

  get({ q, r }: Hex): Schemas["HexSummary"] | undefined {
    return this.hexes.get(`${q},${r}`);
  }

  markOf({ q, r }: Hex): Schemas["HexMark"] | undefined {
    return this.marks.get(`${q},${r}`);
  }

  /** The hexes that are awake or marked. */
  notable(): Hex[] {
    return [...[...this.hexes.values()].filter(({ status }) => status !== "idle"), ...this.marks.values()];
  }

  private clear(): void {
    this.clearings++;
    this.hexes.clear();
    this.marks.clear();
  }

  private async refresh(): Promise<void> {
    const { status, place } = this.session;
    if (this.isFetching || document.hidden || status.state !== "playing" || place.kind !== "hex") return;
    const ring = ringOf(place.hex);
    const first = Math.floor(hexesWithin(ring - MAP_RINGS - 1) / PAGE) + 1;
    const last = Math.ceil(hexesWithin(Math.min(ring + MAP_RINGS, place.rings)) / PAGE);
    const { clearings } = this;
    this.isFetching = true;
    try {
      const hexes = [];
      for (let page = first; page <= last; page++) {
        const params = { path: { id: place.worldId }, query: { page, limit: PAGE } };
        hexes.push(...(await unwrap(this.client.api.GET("/api/worlds/{id}/hexes", { params }))).hexes);
      }
      const marks = await fetchMarks(this.client.api, place.worldId);
      if (clearings === this.clearings) [this.hexes, this.marks] = [byPlace(hexes), byPlace(marks)];
    } catch {
      // Play goes on while the API is away, and the map keeps what it last knew.
    } finally {
      this.isFetching = false;
    }
    if (clearings !== this.clearings) await this.refresh();
  }
}
