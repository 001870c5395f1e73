/** What every view of a zone shows: how it stands, and the way in. */

import { usePages } from "../context.ts";
import { Form } from "../ui/form.tsx";
import { Chip } from "../ui/parts.tsx";
import type { OfZone } from "../zone.ts";

export function ZoneChips({ zone }: OfZone) {
  const { session } = usePages();
  return (
    <>
      <Chip>{zone.size_tier}</Chip>
      {zone.game_id !== session.game.id && <Chip>another game</Chip>}
      {zone.visibility !== "public" && <Chip tone="warning">{zone.visibility.replace("_", " ")}</Chip>}
      {zone.player_count > 0 && <Chip tone="good">{zone.player_count} playing</Chip>}
    </>
  );
}

export function Visit({ zone }: OfZone) {
  const { session, travel } = usePages();
  if (session.place.zoneId === zone.id) return <Chip>you are here</Chip>;
  if (!zone.access.can_enter) return <Chip tone="warning">closed to you</Chip>;
  if (zone.hosting !== "nodes") return <Chip>runs on an outside server</Chip>;
  return <Form label="Visit" tone="main" run={async () => void (await travel({ zone: zone.id }))} />;
}
