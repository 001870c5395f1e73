/** Tells the player about refusals, crossings, shut borders and the end of the visit. */

import { neighbour, type Session, type Status } from "@hexshard/sdk";
import { byId, make, showText } from "../dom.ts";
import { explain, explainShutBorder } from "../explain.ts";

const TOAST_MS = 4500;
const MOST_TOASTS = 3;
/** A shut border is explained within this distance. */
const BORDER_NOTICE_M = 16;

export function toast(text: string, tone: "plain" | "warning" = "plain"): void {
  const list = byId("toasts");
  const others = [...list.children].filter((old) => old.textContent !== text);
  const line = make("p", tone === "warning" ? "toast warning" : "toast", text);
  const kept = new Set(others.slice(1 - MOST_TOASTS));
  for (const old of [...list.children]) if (!kept.has(old)) old.remove();
  list.append(line);
  setTimeout(() => line.remove(), TOAST_MS);
}

/** Ends the visit with a reason. */
export function showEnd(reason: string): void {
  const dialog = byId<HTMLDialogElement>("ended");
  for (const other of document.querySelectorAll("dialog")) if (other !== dialog) other.close();
  byId("ended-reason").textContent = reason;
  dialog.addEventListener("close", () => location.reload());
  byId("rejoin").addEventListener("click", () => dialog.close());
  dialog.showModal();
  document.exitPointerLock?.();
}

function nearestShutBorder({ place, player, borders }: Session): string | undefined {
  if (place.kind !== "hex") return undefined;
  const { grid, hex } = place;
  const centre = grid.centre(hex);
  const shut = borders.flatMap((border, direction) => {
    if (border.state !== "shut") return [];
    const beyond = grid.centre(neighbour(hex, direction));
    const along =
      (player.position.x - centre.x) * (beyond.x - centre.x) +
      (player.position.z - centre.z) * (beyond.z - centre.z);
    return [{ border, distance: grid.inradius - along / (2 * grid.inradius) }];
  });
  const nearest = shut.sort((a, b) => a.distance - b.distance).at(0);
  return nearest && nearest.distance < BORDER_NOTICE_M ? explainShutBorder(nearest.border) : undefined;
}

export function reportEvents(session: Session): void {
  const border = byId("border");
  const showStatus = (status: Status) => {
    if (status.state !== "playing") border.hidden = true;
    if (status.state === "closed") showEnd(explain(status.reason));
  };
  showStatus(session.status);
  session.on("status", showStatus);
  session.on("tick", () => showText(border, nearestShutBorder(session)));
  // `cancelled` only confirms that the player stopped digging.
  session.on("refused", (refusal) => refusal.code === "cancelled" || toast(explain(refusal), "warning"));
  session.on("chunkError", (refusal) => {
    // Between two worlds, or during a reset, the land that was being fetched is no longer the player's.
    if (session.status.state === "playing") toast(`The land is not loading. ${explain(refusal)}`, "warning");
  });
  session.on("handoff", ({ to }) => toast(`You crossed into hex ${to.hex.q}, ${to.hex.r}.`));
}
