/** The player's own faction and labelled properties. With none, nothing shows. */

import type { Session } from "@hexshard/sdk";
import { byId, make, showChildren } from "../dom.ts";
import { factionBadge, labelledFacts } from "./facts.ts";

const REFRESH_MS = 200;

export function showStanding(session: Session): void {
  const standing = byId("standing");

  function refresh(): void {
    const { player, game } = session;
    const faction = player.faction ? [make("li", "", factionBadge(player.faction))] : [];
    showChildren(standing, [...faction, ...labelledFacts(player, game)]);
  }

  setInterval(refresh, REFRESH_MS);
  refresh();
}
