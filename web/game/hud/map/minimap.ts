/** The small map of nearby hexes, with the player in the middle, and its caption. */

import type { Hex, Session } from "@hexshard/sdk";
import { zoomIdentity } from "d3-zoom";
import { byId, make, showChildren } from "../../dom.ts";
import { factionBadge } from "../facts.ts";
import type { Atlas } from "./atlas.ts";
import { MapPainter } from "./painter.ts";

const REDRAW_MS = 100;
const SIDE = 176;
const HEX_RADIUS = 42;

export function showMinimap(session: Session, atlas: Atlas): void {
  const painter = new MapPainter(byId("minimap"), session, atlas);

  function caption(hex: Hex): HTMLElement[] {
    const { game } = session;
    const mark = atlas.markOf(hex);
    const [owner, contester] = [game.faction(mark?.owner), game.faction(mark?.contester)];
    const lines = [make("p", "", `Hex ${hex.q}, ${hex.r}`, ...(owner ? [" ", factionBadge(owner)] : []))];
    if (mark?.label) lines.push(make("p", "", mark.label));
    if (contester) lines.push(make("p", "", factionBadge(contester), ` at ${mark?.progress}%`));
    return lines;
  }

  setInterval(() => {
    const { place, player } = session;
    if (document.hidden || place.kind !== "hex") return;
    const transform = zoomIdentity
      .translate(SIDE / 2, SIDE / 2)
      .scale(HEX_RADIUS)
      .translate(-player.position.x / place.grid.radius, -player.position.z / place.grid.radius);
    painter.draw(place, { transform, size: { width: SIDE, height: SIDE }, hasLabels: false });
    showChildren(byId("map-caption"), caption(place.hex));
  }, REDRAW_MS);
}
