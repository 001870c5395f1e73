/** The bar under the crosshair, which fills while the player digs or reloads. */

import type { Session } from "@hexshard/sdk";
import { byId } from "../dom.ts";

type Task = "Digging" | "Reloading";

export function showProgress(session: Session): void {
  const [bar, fill] = [byId("progress"), byId("progress-fill")];
  let filling: Animation | undefined;

  /** With no time left it is over. */
  function show(task: Task, leftMs: number, wholeMs = leftMs): void {
    if (leftMs === 0 && bar.ariaLabel !== task) return;
    filling?.cancel();
    bar.hidden = leftMs === 0;
    if (bar.hidden) return;
    bar.ariaLabel = task;
    filling = fill.animate({ width: [`${100 * Math.max(1 - leftMs / wholeMs, 0)}%`, "100%"] }, leftMs);
    filling.addEventListener("finish", () => (bar.hidden = true));
  }

  session.on("digging", ({ entity, leftMs }) => entity === session.player.id && show("Digging", leftMs));
  session.on("magazine", ({ item, reloadMs }) =>
    show("Reloading", reloadMs, (session.game.item(item)?.weapon?.reload ?? 0) * 1000),
  );
  session.on("tick", () => session.magazine() ?? show("Reloading", 0));
}
