/** Another player for a scripted server to show. */

import * as say from "./frames.js";
import type { Server, Stage } from "./stage.js";

export const BO = 4;

/** Has the server show Bo walking east at 4 m/s by the stage's clock, on every tick or on key ticks only. */
export function showWalker(stage: Stage, server: Server, startX: number, rate: "near" | "far"): void {
  let keyed: number | undefined;
  server.script = (tick) => {
    const x = startX + (stage.now() - 1000) * 0.004;
    if (keyed !== undefined && tick % 4 !== 0)
      return rate === "near" ? [say.motion(1, Math.round((x - keyed) * 100))] : [];
    if (tick % 4 !== 0) return [];
    const removed = keyed === undefined ? [] : [0];
    keyed = x;
    return [say.key(1, removed, [BO, { x, y: 32, z: 0 }])];
  };
}
