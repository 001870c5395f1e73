/** The panel that shows what is behind the seamless world: the hex, its node and the last handoff. */

import type { Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import type { Gaze } from "../scene/gaze.ts";
import type { Quality } from "../scene/quality.ts";

const REFRESH_MS = 200;

const TRANSPORTS = { websocket: "WebSocket", webtransport: "WebTransport" };

const degrees = (radians: number) => Math.round((radians * 180) / Math.PI);
const counted = (count: number, one: string) => `${count} ${one}${count === 1 ? "" : "s"}`;

export class Details {
  private readonly panel = byId("details");
  private readonly values = new Map<string, HTMLElement>();

  constructor(
    private readonly session: Session,
    private readonly gaze: Gaze,
    private readonly quality: Quality,
  ) {
    setInterval(() => this.refresh(), REFRESH_MS);
  }

  toggle(): void {
    this.panel.hidden = !this.panel.hidden;
    byId("switch-details").setAttribute("aria-pressed", String(!this.panel.hidden));
    this.refresh();
  }

  private rows(): Record<string, string> {
    const { place, player, pingMs, lastHandoff: handoff, stats, entities, transport } = this.session;
    const { frameMs, level } = this.quality;
    const { x, y, z } = player.position;
    const speed = Math.hypot(player.velocity.x, player.velocity.z);
    const hit = this.gaze.block();
    const block = this.session.game.block(hit?.block)?.name ?? "block";
    const players = [...entities.values()].filter(({ isPlayer }) => isPlayer).length;
    const things = entities.size - players;
    return {
      Hex: place.kind === "hex" ? `${place.hex.q}, ${place.hex.r}` : `none, in zone ${place.zoneId}`,
      Node: place.node,
      Transport: transport ? TRANSPORTS[transport] : "none",
      Ping: pingMs === undefined ? "…" : `${Math.round(pingMs)} ms`,
      "Last handoff": handoff ? `${Math.round(handoff.gapMs)} ms, from ${handoff.from.node}` : "none yet",
      "In sight": counted(players, "player") + (things > 0 ? `, ${counted(things, "thing")}` : ""),
      Position: [x, y, z].map((metres) => metres.toFixed(1)).join(", "),
      Motion: `${player.ride ? "riding" : this.session.stance()}, ${speed.toFixed(1)} m/s`,
      Corrections:
        stats.corrections > 0
          ? `${stats.corrections}, up to ${Math.round(stats.largestCorrectionMm)} mm`
          : "none",
      Facing: `${degrees(this.gaze.yaw)}°, tilt ${degrees(this.gaze.pitch)}°`,
      Target: hit ? `${block} at ${hit.cell.x}, ${hit.cell.y}, ${hit.cell.z}` : "nothing",
      Graphics: `${frameMs ? Math.round(1000 / frameMs) : "…"} fps, ${level.viewDistance} m`,
    };
  }

  private refresh(): void {
    if (this.panel.hidden) return;
    for (const [label, text] of Object.entries(this.rows())) {
      const value = this.values.get(label) ?? make("dd", "");
      if (!value.isConnected) this.panel.append(make("dt", "", label), value);
      this.values.set(label, value);
      if (value.textContent !== text) value.textContent = text;
    }
  }
}
