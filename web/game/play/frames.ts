/** The render loop, which gives way to input and the network when it is slow. */

import type { Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";
import type { Palette } from "../hud/palette.ts";
import type { View } from "../scene/view.ts";
import { announceStanding } from "../standing.ts";

const SLOW_FRAME_MS = 100;
const LONGEST_REST_MS = 400;
/** One who arrives swimming, flying or riding may never touch the ground. */
const LONGEST_FALL_MS = 2000;

export function drawFrames(session: Session, view: View, palette: Palette): void {
  const [loading, water, pages] = [byId("loading"), byId("water"), byId<HTMLDialogElement>("pages")];
  let hasStood = false;
  let firstDrawnAt: number | undefined;
  let drawnAt: number | undefined;

  function draw(now: number): void {
    // Without land there is nothing to draw: on arrival, and after a long teleport.
    const { position, grounded } = session.player;
    const isOnLoadedLand = loading.hidden && session.blocks.get(position) !== undefined;
    loading.hidden = isOnLoadedLand || view.terrain.isReadyAround(position);
    // Behind the pages the last frame stays, so that typing is smooth on a slow machine.
    if (!loading.hidden || pages.open) return;
    view.draw(now, palette.held);
    water.hidden = !view.isUnderWater;
    drawnAt = now;
    if (grounded || now - (firstDrawnAt ??= now) > LONGEST_FALL_MS) announceStanding();
    if (hasStood || !grounded) return;
    hasStood = true;
    performance.mark("standing on terrain");
  }

  function frame(): void {
    if (session.status.state === "closed") return;
    const now = performance.now();
    const tookMs = now - (drawnAt ?? now);
    drawnAt = undefined;
    if (tookMs > SLOW_FRAME_MS) {
      // Without a GPU the page's thread waits out each frame, and back-to-back frames would starve the rest.
      setTimeout(() => requestAnimationFrame(frame), Math.min(tookMs / 2, LONGEST_REST_MS));
      return;
    }
    requestAnimationFrame(frame);
    draw(now);
  }

  requestAnimationFrame(frame);
}
