/** Every world, with its settings and how much of it is running. */

import "./worlds.css";
import type { Api } from "@hexshard/sdk";
import { allWorlds, hexServers, playersOn } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { linkTo, type Route } from "../data/route.ts";
import type { Server, World } from "../data/types.ts";
import { counted, distance, whole } from "../ui/format.ts";
import { Badge, Fact, PageHeader } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { CreateWorld } from "./create.tsx";
import { Delete, Reset } from "./destroy.tsx";
import { LeaderboardsPage } from "./leaderboards.tsx";
import { ChangeEntry, ChangeTravel, Close, MakeDefault, Rename, Reopen } from "./settings.tsx";
import { describeSize } from "./size.ts";

export function WorldsPage({ route }: { route: Route }) {
  const { scores } = route.query;
  return scores === undefined ? <WorldList /> : <LeaderboardsPage key={scores} id={scores} route={route} />;
}

function WorldList() {
  const live = useLive(load, [], 3000);
  return (
    <>
      <PageHeader title="Worlds" note={live.data && counted(live.data.length, "world")}>
        <CreateWorld />
      </PageHeader>
      <Loaded live={live}>
        {(worlds) => (
          <div class="worlds">
            {worlds.map((card) => (
              <WorldCard key={card.world.id} {...card} />
            ))}
          </div>
        )}
      </Loaded>
    </>
  );
}

async function load(api: Api) {
  const [worlds, servers] = await Promise.all([allWorlds(api), hexServers(api)]);
  return worlds.map((world) => ({
    world,
    refuge: refugeFrom(world, worlds),
    servers: servers.filter(({ world_id }) => world_id === world.id),
  }));
}

/** The name of the world that takes the players of one that closes. */
function refugeFrom({ id }: World, worlds: World[]): string | undefined {
  const open = worlds.filter(
    (other) => other.id !== id && other.status !== "closed" && other.status !== "deleting",
  );
  return (open.find(({ is_default }) => is_default) ?? open.find(({ portals_only }) => !portals_only))?.name;
}

function WorldCard({
  world,
  servers,
  refuge,
}: {
  world: World;
  servers: Server[];
  refuge: string | undefined;
}) {
  const { is_default, status } = world;
  const players = playersOn(servers);
  return (
    <section class="card panel" aria-label={world.name}>
      <header>
        <h2>{world.name}</h2>
        {is_default && <Badge colour="var(--accent)">default</Badge>}
        {status !== "open" && (
          <Badge colour={status === "deleting" ? "var(--danger)" : "var(--warning)"}>{status}</Badge>
        )}
        <p class="dim">{describeSize(world)}</p>
      </header>
      <dl class="figures">
        <Fact name="Players">{whole(players)}</Fact>
        <Fact name="Live hexes">{whole(servers.length)}</Fact>
        <Fact name="Resets">{whole(world.resets ?? 0)}</Fact>
      </dl>
      <dl class="facts">
        <Fact name="Id">
          <code>{world.id}</code>
        </Fact>
        <Fact name="Game">
          <a href={linkTo("game", { game: world.game_id })}>{world.game}</a>
        </Fact>
        <Fact name="Inventories">{world.own_inventories ? "this world's own" : "the game's"}</Fact>
        <Fact name="Hex radius">{distance(world.hex_radius)}</Fact>
        <Fact name="Players per hex">{whole(world.max_players)}</Fact>
        {/* JavaScript rounds a seed of more than 53 bits. */}
        <Fact name="Terrain seed">
          {Number.isSafeInteger(world.seed) ? world.seed : `about ${world.seed}`}
        </Fact>
        <Fact name="Hosted by">{world.hosting === "nodes" ? "nodes" : "outside servers"}</Fact>
        <Fact name="Entry">{world.portals_only ? "by portal only" : "open to all"}</Fact>
        <Fact name="Players may join">{world.free_travel ? "any hex" : "only their own hex"}</Fact>
      </dl>
      <p class="links">
        <a href={linkTo("map", { world: world.id })}>Show on the map</a>
        <a href={linkTo("worlds", { scores: world.id })}>Leaderboards</a>
      </p>
      <footer class="actions">
        <Rename world={world} />
        <ChangeTravel world={world} />
        {!is_default && <ChangeEntry world={world} />}
        {!is_default && !world.portals_only && status === "open" && <MakeDefault world={world} />}
        {status === "open" && <Close world={world} players={players} refuge={refuge} />}
        {status === "closed" && <Reopen world={world} />}
        <Reset world={world} players={players} />
        {!is_default && <Delete world={world} players={players} refuge={refuge} />}
      </footer>
    </section>
  );
}
