/** Every world, with its settings and how much of it is running. */

import "./worlds.css";
import type { Api } from "@hexshard/sdk";
import { allWorlds, hexServers, playersOn } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/route.ts";
import type { Server, World } from "../data/types.ts";
import { counted, distance, whole } from "../ui/format.ts";
import { Fact, PageHeader } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { CreateWorld } from "./create.tsx";
import { describeSize } from "./size.ts";
import { ChangeTravel } from "./travel.tsx";

export function WorldsPage() {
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
  return worlds.map((world) => ({ world, servers: servers.filter(({ world_id }) => world_id === world.id) }));
}

function WorldCard({ world, servers }: { world: World; servers: Server[] }) {
  return (
    <section class="card panel" aria-label={world.name}>
      <header>
        <h2>{world.name}</h2>
        <p class="dim">{describeSize(world)}</p>
      </header>
      <dl class="figures">
        <Fact name="Players">{whole(playersOn(servers))}</Fact>
        <Fact name="Live hexes">{whole(servers.length)}</Fact>
      </dl>
      <dl class="facts">
        <Fact name="Id">
          <code>{world.id}</code>
        </Fact>
        <Fact name="Hex radius">{distance(world.hex_radius)}</Fact>
        <Fact name="Players per hex">{whole(world.max_players)}</Fact>
        {/* JavaScript rounds a seed of more than 53 bits. */}
        <Fact name="Terrain seed">
          {Number.isSafeInteger(world.seed) ? world.seed : `about ${world.seed}`}
        </Fact>
        <Fact name="Hosted by">{world.hosting === "nodes" ? "nodes" : "outside servers"}</Fact>
        <Fact name="Players may join">{world.free_travel ? "any hex" : "only their own hex"}</Fact>
      </dl>
      <footer>
        <a href={linkTo("map", { world: world.id })}>Show on the map</a>
        <ChangeTravel world={world} />
      </footer>
    </section>
  );
}
