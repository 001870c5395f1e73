/** A player's state at a glance. */

import type { Player } from "../data/types.ts";
import { Badge } from "../ui/parts.tsx";

export function Standing({ player }: { player: Player }) {
  return (
    <span class="badges">
      {player.online ? <Badge colour="var(--accent)">online</Badge> : <Badge>offline</Badge>}
      {player.muted && <Badge colour="var(--warning)">muted</Badge>}
      {player.banned && <Badge colour="var(--danger)">banned</Badge>}
    </span>
  );
}
