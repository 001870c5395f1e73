/** What stands in place of the map in an owned zone: its name, the sub-zone at hand, and who placed a block. */

import { type Client, isWithin, type RayHit, type Session, unwrap, type Vec3 } from "@hexshard/sdk";
import { byId, showText } from "../dom.ts";
import type { Gaze } from "../scene/gaze.ts";
import { STANDINGS, standingIn } from "../sub-zones.ts";

const REFRESH_MS = 250;

export class Plate {
  private readonly placer = byId("placer");
  private target = { key: "", isAsked: false };

  constructor(
    private readonly client: Client,
    private readonly session: Session,
    private readonly gaze: Gaze,
  ) {
    setInterval(() => document.hidden || this.refresh(), REFRESH_MS);
    session.on("place", () => this.refresh());
    this.showName(undefined);
    this.refresh();
  }

  showName(name: string | undefined): void {
    showText(byId("zone-name"), name ?? "This zone");
  }

  private refresh(): void {
    const { place, player, status } = this.session;
    document.body.classList.toggle("in-zone", place.kind === "owned");
    if (place.kind !== "owned" || status.state !== "playing") return;
    const { x, y, z } = player.position;
    const around = (cell: Vec3) => place.subZones.find(({ min, max }) => isWithin(cell, min, max));
    const subZone =
      around(this.gaze.spot()) ?? around({ x: Math.floor(x), y: Math.floor(y), z: Math.floor(z) });
    const standing = subZone && STANDINGS[standingIn(subZone)];
    showText(byId("sub-zone"), standing && `${subZone.name}: ${standing.label}`);
    byId("sub-zone").style.setProperty("--colour", standing?.colour ?? "");
    void this.followTarget(place.canModerate ? this.gaze.block() : undefined);
  }

  /** Asks only once the crosshair has rested on a block. The lawn was placed by nobody. */
  private async followTarget(hit: RayHit | undefined): Promise<void> {
    const id = this.session.place.zoneId;
    const key = JSON.stringify([id, hit?.cell, hit?.block]);
    const { target } = this;
    if (key !== target.key) {
      this.target = { key, isAsked: false };
      this.placer.hidden = true;
    } else if (hit && hit.cell.y >= 0 && !target.isAsked) {
      target.isAsked = true;
      const call = this.client.api.GET("/api/zones/{id}/placer", {
        params: { path: { id }, query: hit.cell },
      });
      const answer = await unwrap(call).catch(() => undefined);
      if (target !== this.target || !answer) return;
      // The block is the player's own prediction, which the server has yet to save.
      if (answer.block !== hit.block) target.isAsked = false;
      else
        showText(
          this.placer,
          answer.placer ? `Placed by ${answer.placer.name || "a deleted account"}` : "Not placed by hand",
        );
    }
  }
}
