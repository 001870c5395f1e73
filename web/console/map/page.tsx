/** The live map of one world. It loads only the hexes that have a server or a mark, so a world's size costs nothing. */

import "./map.css";
import { type Api, fetchGame, fetchMarks, type Hex } from "@hexshard/sdk";
import { Globe } from "lucide-preact";
import { allNodes, allWorlds, hexServers, onlinePlayers } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { choose, linkTo, type Route } from "../data/route.ts";
import { nodeColour } from "../ui/colours.ts";
import { PageHeader, Segments } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { describeSize } from "../worlds/size.ts";
import { MapCanvas } from "./canvas.tsx";
import { HexDetails } from "./details.tsx";
import type { Scene } from "./draw.ts";
import { chosenHex } from "../../common/hex-map.ts";
import { Overview } from "./overview.tsx";

/** Players come 50 to a request. Past this many the map shows counts alone. */
const MOST_DOTS = 250;
const COLOURINGS = ["node", "status", "owner"] as const;

export function MapPage({ route }: { route: Route }) {
  const worlds = useLive(allWorlds, [route.query.world]);
  const asked = route.query.world;
  const world = worlds.data?.find(({ id, is_default }) => (asked === undefined ? is_default : id === asked));
  const gameId = world?.game_id;
  const game = useLive((api) => fetchGame(api, { game: gameId }), [gameId], 10_000);
  // Another game's factions would be read by the wrong numbers.
  const ownGame = !world || game.data?.id === gameId ? game.data : undefined;
  const colourings = COLOURINGS.filter((by) => by !== "owner" || game.data?.factions.length);
  const colourBy = colourings.find((by) => by === route.query.colour) ?? "node";

  return (
    <>
      <PageHeader title="Map" note={world && describeSize(world)}>
        <select
          class="world-chooser"
          aria-label="World"
          value={world?.id}
          onChange={({ currentTarget }) => choose({ world: currentTarget.value, q: undefined, r: undefined })}
        >
          {!world && <option value="">Choose a world</option>}
          {worlds.data?.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
        <Segments<string>
          label="Colour by"
          options={colourings.map((by): [string, string] => [by, `By ${by}`])}
          value={colourBy}
          onChange={(colour) => choose({ colour })}
        />
      </PageHeader>
      <Loaded live={{ data: worlds.data && ownGame, error: worlds.error ?? game.error }}>
        {(game) =>
          world ? (
            <WorldMap key={world.id} world={world} game={game} route={route} colourBy={colourBy} />
          ) : (
            <Empty icon={Globe} title="No such world">
              Choose one above, or <a href={linkTo("worlds")}>create one</a>.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function WorldMap({
  world,
  game,
  route,
  colourBy,
}: { route: Route } & Pick<Scene, "world" | "game" | "colourBy">) {
  const servers = useLive((api) => hexServers(api, world.id), [], 1000);
  const cluster = useLive((api) => loadCluster(api, world.id), [], 3000);
  const chosen = chosenHex(route.query, world.rings);
  const onChoose = (hex?: Hex) => choose({ q: hex?.q, r: hex?.r });
  const data = servers.data && cluster.data && { servers: servers.data, ...cluster.data };

  return (
    <Loaded live={{ data, error: servers.error ?? cluster.error }}>
      {({ servers, nodes, online, marks }) => {
        const here = new Set<unknown>(servers.map((server) => server.server_id));
        const players = online?.filter((player) => here.has(player.server_id)) ?? [];
        const scene = { world, game, marks, servers, players, colourBy, chosen };
        return (
          <div class="map-page">
            <MapCanvas scene={scene} onChoose={onChoose} />
            <aside class="card panel" aria-label={chosen ? "Chosen hex" : "Overview"}>
              {chosen ? (
                <HexDetails hex={chosen} scene={scene} onClose={() => onChoose(undefined)} />
              ) : (
                <Overview
                  scene={scene}
                  nodes={nodes}
                  linkToHex={({ q, r }) => linkTo("map", { ...route.query, q, r })}
                />
              )}
              <small class="map-note">
                {online
                  ? "Close up, dots are players where last saved."
                  : `Players are not shown one by one while over ${MOST_DOTS} are online.`}
              </small>
            </aside>
          </div>
        );
      }}
    </Loaded>
  );
}

async function loadCluster(api: Api, world: string) {
  const [nodes, online, marks] = await Promise.all([
    allNodes(api),
    onlinePlayers(api, MOST_DOTS),
    fetchMarks(api, world),
  ]);
  // Colours are dealt in the order of names, so that a reload gives the same ones.
  for (const { name } of nodes) nodeColour(name);
  return { nodes, online, marks };
}
