/** Digging. Most blocks go at once; one that takes time is dug for as long as the crosshair stays on it. */

import type { RayHit, Session, Vec3 } from "@hexshard/sdk";
import type { View } from "../scene/view.ts";
import type { Sounds } from "./sounds.ts";

const isSame = (a: Vec3, b: Vec3 | undefined) => a.x === b?.x && a.y === b.y && a.z === b.z;

export class Digger {
  /** The block whose removal the server has yet to answer. */
  private awaited: RayHit | undefined;

  constructor(
    private readonly session: Session,
    private readonly view: View,
    private readonly sounds: Sounds,
  ) {
    session.on("tick", () => {
      if (this.awaited && !isSame(this.awaited.cell, view.gaze.block()?.cell)) this.stop();
    });
  }

  dig(hit: RayHit): void {
    if (isSame(hit.cell, this.awaited?.cell)) return this.sounds.playKnock(hit.block);
    this.stop();
    const digging = this.session.game.block(hit.block)?.digging;
    const removal = this.session.removeBlock(hit.cell);
    if (!digging?.time && !digging?.needsTool) return this.crumble(hit);
    this.awaited = hit;
    void removal
      .then(
        () => this.crumble(hit),
        // The session's `refused` event tells the player.
        () => undefined,
      )
      .then(() => this.awaited === hit && (this.awaited = undefined));
  }

  stop(): void {
    if (this.awaited) this.session.stopDigging();
    this.awaited = undefined;
  }

  private crumble({ cell, block }: RayHit): void {
    this.sounds.playEdit("dig", block);
    this.view.effects.crumble({ x: cell.x + 0.5, y: cell.y + 0.5, z: cell.z + 0.5 }, block);
  }
}
