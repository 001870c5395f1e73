/** Changes the HUD when the player takes or leaves a seat. */

import type { Session } from "@hexshard/sdk";
import { byId, showText, usesTouch } from "../dom.ts";
import { toast } from "../hud/messages.ts";
import type { StockId } from "../input/actions.ts";
import { keyName } from "../input/keys.ts";

function hint(drive: "vehicle" | "mount"): string {
  if (usesTouch()) return drive === "vehicle" ? "Drive with the stick." : "Ride with the stick.";
  const key = (action: StockId) => keyName(action) ?? "(no key)";
  if (drive === "mount") return `Ride as you walk. ${key("run")} gallops, and ${key("jump")} jumps.`;
  return `${key("forward")} and ${key("back")} drive, ${key("left")} and ${key("right")} steer, and ${key("jump")} brakes.`;
}

export function followRides(session: Session): void {
  const explained = new Set<string>();

  function refresh(): void {
    const { ride } = session.player;
    const drive = ride?.seat === 0 ? session.entities.get(ride.vehicle)?.type?.drive : undefined;
    document.body.classList.toggle("riding", ride !== undefined);
    document.body.classList.toggle("passenger", ride !== undefined && !drive);
    showText(byId("touch-jump"), ride && drive !== "mount" ? "Brake" : "Jump");
    if (!drive || explained.has(drive)) return;
    explained.add(drive);
    toast(hint(drive));
  }

  // On joining, the seat is known before the vehicle is.
  session.on("tick", refresh);
}
