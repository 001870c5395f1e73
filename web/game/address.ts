/** The page's address says where the player is, so that a reload or a shared link leads there. */

import { type Destination, HexshardError, type Session } from "@hexshard/sdk";

export function inAddress(name: "world" | "zone"): string | undefined {
  return new URLSearchParams(location.search).get(name) || undefined;
}

export function setInAddress(name: "world" | "zone", value: string | undefined): void {
  const url = new URL(location.href);
  if (value === undefined) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

/** To the world that the player came from, or to the default one if that has been closed or deleted since. */
export async function travelHome(travel: (destination: Destination) => Promise<void>): Promise<void> {
  const world = inAddress("world");
  try {
    await travel({ world });
  } catch (error) {
    const isGone = error instanceof HexshardError && ["forbidden", "not_found"].includes(error.code);
    if (!isGone || world === undefined) throw error;
    await travel({});
  }
}

export function followInAddress(session: Session): void {
  // The address may have named a world that is closed.
  const { place } = session;
  if (place.kind === "hex" && inAddress("world")) setInAddress("world", place.worldId);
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
