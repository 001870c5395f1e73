/** What becomes of a world's players when it is closed or deleted. */

import { counted } from "../ui/format.ts";

/** `refuge` is the name of the world that takes them. */
export function describeExodus(players: number, refuge: string | undefined): string {
  const count = `It has ${counted(players, "player")} now.`;
  return refuge
    ? `${count} Its players go to ${refuge}.`
    : `${count} No other world is open, so nobody can play in one.`;
}
