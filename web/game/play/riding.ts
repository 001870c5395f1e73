/** Changes the HUD when the player takes or leaves a seat. */

import type { Session } from "@hexshard/sdk";
import { byId, showText } from "../dom.ts";
import { toast } from "../hud/messages.ts";

const HINTS = {
  vehicle: { desk: "W and S drive, A and D steer, and Space brakes.", touch: "Drive with the stick." },
  mount: { desk: "Ride as you walk. Shift gallops, and Space jumps.", touch: "Ride with the stick." },
};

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
    toast(HINTS[drive][document.body.classList.contains("touch") ? "touch" : "desk"]);
  }

  // On joining, the seat is known before the vehicle is.
  session.on("tick", refresh);
}
