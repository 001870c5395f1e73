/** Joins owned zones to a running game. */

import type { Client, Session } from "@hexshard/sdk";
import { followInAddress, travelHome } from "../address.ts";
import { byId } from "../dom.ts";
import { explainError } from "../explain.ts";
import { toast } from "../hud/messages.ts";
import type { Route } from "../pages/context.ts";
import type { View } from "../scene/view.ts";
import { Estate } from "../zone/estate.ts";
import { Plate } from "../zone/plate.ts";

/** Returns a function that reads the zone afresh. */
export function attachOwnedZones(
  client: Client,
  session: Session,
  view: View,
  open: (route: Route) => void,
): () => void {
  const plate = new Plate(client, session, view.gaze);
  const estate = new Estate(client, session, {
    zone: (zone) => plate.showName(zone?.name),
    images: (images) => view.useImages(images),
  });
  byId("zone-name").addEventListener("click", () => open({ page: "zone", id: session.place.zoneId }));
  byId("sub-zone").addEventListener("click", () =>
    open({ page: "zone", id: session.place.zoneId, tab: "Land" }),
  );
  byId("to-world").addEventListener("click", () =>
    travelHome((to) => session.travel(to)).catch((error) => toast(explainError(error), "warning")),
  );
  followInAddress(session);
  return () => void estate.refresh();
}
