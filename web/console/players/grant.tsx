/** Putting items in one of a player's bags. */

import { type Api, HexshardError, unwrap, worldOf } from "@hexshard/sdk";
import { Gift } from "lucide-preact";
import { useState } from "preact/hooks";
import { allWorlds } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import type { Player, World } from "../data/types.ts";
import { Action, useIncomplete } from "../ui/action.tsx";
import { ChoiceField, NumberField } from "../ui/fields.tsx";
import { whole } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";

export function Grant({ player }: { player: Player }) {
  const { player_id: id, name, online } = player;
  return (
    <Action
      icon={Gift}
      label="Grant"
      title={`Grant items to ${name}`}
      once={`grant items ${id}`}
      run={async ({ api, answers, headers }) => {
        const zone = answers.text("zone");
        if (zone) await requireStillIn(api, id, zone);
        const world_id = zone ? undefined : answers.text("bag");
        const body = { item: answers.number("item"), count: answers.number("count"), world_id };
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
  const { data: bags, error } = useLive((api) => loadBags(api, zone), []);
  const [picked, pick] = useState<string>();
  const bag = bags?.find(({ id }) => id === picked) ?? bags?.at(0);
  const kinds = useLive(
    async (api) => ({ of: bag?.id, list: bag ? await loadKinds(api, bag.game) : [] }),
    [bag?.id],
  );
  const list = kinds.data?.of === bag?.id ? (kinds.data?.list ?? []) : [];
  useIncomplete(list.length === 0);
  return (
    <Loaded live={{ data: bags, error: error ?? kinds.error }}>
      {(bags) => (
        <>
          <ChoiceField label="Bag" name="bag" hint="The one that they use in this world" onChange={pick}>
            {bags.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </ChoiceField>
          {bag?.isOfZone && <input type="hidden" name="zone" value={bag.id} />}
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

interface Bag {
  /** A world's id, or for a bag that no world shares, that of the owned zone which the player is in. */
  id: string;
  isOfZone?: true;
  title: string;
  game: string | undefined;
}

/** The bag that the player is using comes first, and then the default world's. */
async function loadBags(api: Api, zone: string | null): Promise<Bag[]> {
  const worlds = (await allWorlds(api)).filter(({ status }) => status !== "deleting");
  const ownedZone = zone && worldOf(zone) === undefined ? zone : undefined;
  const zoneGame =
    ownedZone &&
    (await unwrap(api.GET("/api/games", { params: { query: { zone: ownedZone } } }))).games.at(0);
  // A world names the bag wherever the player has gone meanwhile, so one that shares the zone's stands for it.
  const isTheirs = ({ id, game_id, own_inventories }: World) =>
    zoneGame ? game_id === zoneGame.id && !own_inventories : id === worldOf(zone ?? "");
  const precedence = (world: World) => (isTheirs(world) ? 2 : Number(world.is_default));
  const bags = worlds
    .sort((a, b) => precedence(b) - precedence(a))
    .map(({ id, name, game, game_id }) => ({ id, title: `${name} (${game})`, game: game_id }));
  if (!zoneGame || worlds.some(isTheirs)) return bags;
  return [
    { id: ownedZone, isOfZone: true, title: `Zone ${ownedZone} (${zoneGame.name})`, game: zoneGame.id },
    ...bags,
  ];
}

/** With no world named, the items go to whichever bag the player is using by then. */
async function requireStillIn(api: Api, id: string, zone: string): Promise<void> {
  const { zone_id } = await unwrap(api.GET("/api/admin/players/{id}", { params: { path: { id } } }));
  if (zone_id !== zone)
    throw new HexshardError({ code: "moved", message: `they have left zone ${zone}` }, 409);
}

/** What a player can carry. */
async function loadKinds(api: Api, game: string | undefined) {
  const { blocks, items } = await unwrap(api.GET("/api/game", { params: { query: { game } } }));
  return [...blocks.filter((kind) => kind.solid), ...items];
}
