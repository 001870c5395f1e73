/** The page's address says where the player is, so that a reload or a shared link leads there. */

import type { Destination, Session } from "@hexshard/sdk";

export function inAddress(name: "world" | "zone"): string | undefined {
  return new URLSearchParams(location.search).get(name) || undefined;
}

export function setInAddress(name: "world" | "zone", value: string | undefined): void {
  const url = new URL(location.href);
  if (value === undefined) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

/** The world that the player came from. */
export function homeWorld(): Destination {
  return { world: inAddress("world") };
}

export function followInAddress(session: Session): void {
  session.on("travel", ({ from, to }) => {
    const world = [to, from].find((place) => place.kind === "hex")?.worldId;
    if (world) setInAddress("world", world);
    setInAddress("zone", to.kind === "owned" ? to.zoneId : undefined);
  });
  session.on("status", (status) => {
    // Whoever is put out of a zone starts again in the world.
    if (status.state === "closed" && status.reason.code !== "left") setInAddress("zone", undefined);
  });
}
