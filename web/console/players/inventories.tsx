/** A player's bags: one for each game, or for each world that keeps its own. */

import { cssColour, type Game, type Schemas } from "@hexshard/sdk";
import { allWorlds, gamesById } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { whole } from "../ui/format.ts";
import { Swatch } from "../ui/parts.tsx";

type Held = Schemas["PlayerDetail"]["inventories"][number];

export function Inventories({ inventories }: { inventories: Held[] }) {
  const owners = inventories.map(({ game_id, world_id }) => `${game_id} ${world_id}`).join();
  const gameIds = inventories.map(({ game_id }) => game_id);
  const { data: [games, worlds] = [] } = useLive(
    (api) => Promise.all([gamesById(api, gameIds), allWorlds(api)]),
    [owners],
  );
  if (inventories.length === 0) return <Bag title="Inventory" items={{}} game={undefined} />;
  return inventories.map(({ game_id, world_id, inventory }) => {
    const game = games?.get(game_id);
    const world = world_id && (worlds?.find(({ id }) => id === world_id)?.name ?? world_id);
    const title = `Inventory in ${game?.name ?? game_id}${world ? ` · ${world}` : ""}`;
    return <Bag key={`${game_id} ${world_id}`} title={title} items={inventory.items} game={game} />;
  });
}

function Bag({
  title,
  items,
  game,
}: {
  title: string;
  items: Record<string, number>;
  game: Game | undefined;
}) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {Object.keys(items).length === 0 && <p class="dim">Nothing.</p>}
      <ul class="inventory">
        {Object.entries(items).map(([id, count]) => {
          const item = game?.item(Number(id));
          return (
            <li key={id}>
              <Swatch colour={item ? cssColour(item.colour) : "var(--dim)"} />
              {item?.name ?? `item ${id}`} <span class="dim">{whole(count)}</span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
