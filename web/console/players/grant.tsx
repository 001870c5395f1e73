/** Putting items in a player's bag. */

import { Gift } from "lucide-preact";
import type { Player } from "../data/types.ts";
import { Action } from "../ui/action.tsx";
import { ChoiceField, NumberField } from "../ui/fields.tsx";
import { whole } from "../ui/format.ts";

interface GrantProps {
  player: Player;
  kinds: readonly { id: number; name: string }[];
}

export function Grant({ player: { player_id: id, name, online }, kinds }: GrantProps) {
  return (
    <Action
      icon={Gift}
      label="Grant"
      title={`Grant items to ${name}`}
      once={`grant items ${id}`}
      disabled={kinds.length === 0}
      run={async ({ api, answers, headers }) => {
        const body = { item: answers.number("item"), count: answers.number("count") };
        await api.POST("/api/admin/players/{id}/grant", { params: { path: { id } }, body, headers });
        return `Granted ${whole(body.count)} ${kinds.find((kind) => kind.id === body.item)?.name} to ${name}.`;
      }}
    >
      {!online && <p>They are offline, and get the items when they next join.</p>}
      <div class="field-row">
        <ChoiceField label="Item" name="item">
          {kinds.map((kind) => (
            <option key={kind.id} value={kind.id}>
              {kind.name}
            </option>
          ))}
        </ChoiceField>
        <NumberField label="Count" name="count" initial={100} min={1} required />
      </div>
    </Action>
  );
}
