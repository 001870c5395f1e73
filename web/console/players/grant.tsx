/** Putting items in one of a player's bags. */

import { type Api, unwrap, worldOf } from "@hexshard/sdk";
import { Gift } from "lucide-preact";
import { useState } from "preact/hooks";
import { allWorlds } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import type { Player, World } from "../data/types.ts";
import { Action, useIncomplete } from "../ui/action.tsx";
import { ChoiceField, NumberField } from "../ui/fields.tsx";
import { whole } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";

/** Stands for a world's id where the player is in an owned zone. */
const THEIR_ZONE = "zone";

export function Grant({ player }: { player: Player }) {
  const { player_id: id, name, online } = player;
  return (
    <Action
      icon={Gift}
      label="Grant"
      title={`Grant items to ${name}`}
      once={`grant items ${id}`}
      run={async ({ api, answers, headers }) => {
        const [world, item] = [answers.text("world"), answers.number("item")];
        const body = {
          item,
          count: answers.number("count"),
          world_id: world === THEIR_ZONE ? undefined : world,
        };
        await api.POST("/api/admin/players/{id}/grant", { params: { path: { id } }, body, headers });
        return `Granted ${whole(body.count)} ${answers.text("item_name")} to ${name}.`;
      }}
    >
      {!online && <p>They are offline, and get the items when they next join.</p>}
      <GrantFields zone={player.zone_id} />
    </Action>
  );
}

function GrantFields(props: { zone: string | null }) {
  // As of the opening: the choices must not change under the operator when the player moves.
  const [zone] = useState(props.zone);
  const worlds = useLive(allWorlds, []);
  const [picked, pick] = useState<string>();
  const theirs = zone ? (worldOf(zone) ?? THEIR_ZONE) : undefined;
  const bags = bagsOf(worlds.data ?? [], theirs);
  const bag = bags.find(({ id }) => id === picked) ?? bags.at(0);
  const kinds = useLive(
    async (api) => ({ of: bag?.id, list: bag ? await loadKinds(api, bag.game, zone) : [] }),
    [bag?.id],
  );
  const list = kinds.data?.of === bag?.id ? (kinds.data?.list ?? []) : [];
  useIncomplete(list.length === 0);
  return (
    <Loaded live={{ data: worlds.data, error: worlds.error ?? kinds.error }}>
      {() => (
        <>
          <ChoiceField label="Bag" name="world" hint="The one that they use in this world" onChange={pick}>
            {bags.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </ChoiceField>
          <div class="field-row">
            <ItemField key={bag?.id} kinds={list} />
            <NumberField label="Count" name="count" initial={100} min={1} required />
          </div>
        </>
      )}
    </Loaded>
  );
}

function ItemField({ kinds }: { kinds: readonly { id: number; name: string }[] }) {
  const [picked, pick] = useState<string>();
  const kind = kinds.find(({ id }) => String(id) === picked) ?? kinds.at(0);
  return (
    <>
      <ChoiceField label="Item" name="item" onChange={pick}>
        {kinds.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </ChoiceField>
      <input type="hidden" name="item_name" value={kind?.name} />
    </>
  );
}

/** Where the player is comes first, and then the default world. */
function bagsOf(worlds: World[], theirs: string | undefined): { id: string; title: string; game?: string }[] {
  const precedence = ({ id, is_default }: World) => (id === theirs ? 2 : Number(is_default));
  const ofWorlds = worlds
    .filter(({ status }) => status !== "deleting")
    .sort((a, b) => precedence(b) - precedence(a))
    .map(({ id, name, game, game_id }) => ({ id, title: `${name} (${game})`, game: game_id }));
  return theirs === THEIR_ZONE
    ? [{ id: THEIR_ZONE, title: "The zone that they are in" }, ...ofWorlds]
    : ofWorlds;
}

/** What a player can carry in a game, or with none given in the zone's. */
async function loadKinds(api: Api, game: string | undefined, zone: string | null) {
  const query = game ? { game } : { zone: zone ?? undefined };
  const { blocks, items } = await unwrap(api.GET("/api/game", { params: { query } }));
  return [...blocks.filter((kind) => kind.solid), ...items];
}
