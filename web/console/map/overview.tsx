/** Beside the map: the world in figures, the key to its colours and its busiest hexes. */

import { playersOn } from "../data/lists.ts";
import { linkTo } from "../data/route.ts";
import type { Node, Server } from "../data/types.ts";
import { nodeColour, STATUS_COLOURS } from "../ui/colours.ts";
import { FactionName } from "../ui/faction.tsx";
import { counted, whole } from "../ui/format.ts";
import { Badge, Fact, Swatch } from "../ui/parts.tsx";
import { hexCount } from "../worlds/size.ts";
import type { Scene } from "./draw.ts";
import { hexName } from "../../common/hex-map.ts";

const BUSIEST_SHOWN = 5;

interface OverviewProps {
  scene: Scene;
  nodes: readonly Node[];
  linkToHex(server: Server): string;
}

export function Overview({ scene: { world, servers, game, marks }, nodes, linkToHex }: OverviewProps) {
  const outside = servers.filter((server) => !server.node);
  const busiest = servers
    .filter((server) => server.player_count > 0)
    .sort((a, b) => b.player_count - a.player_count || a.q - b.q || a.r - b.r)
    .slice(0, BUSIEST_SHOWN);
  const countOf = (status: string) =>
    status === "idle"
      ? hexCount(world) - servers.length
      : servers.filter((server) => server.status === status).length;

  return (
    <>
      <dl class="figures">
        <Fact name="Players">{whole(playersOn(servers))}</Fact>
        <Fact name="Live hexes">{whole(servers.length)}</Fact>
        <Fact name="Nodes">{whole(nodes.length)}</Fact>
      </dl>
      <section>
        <h3>Nodes</h3>
        {nodes.length === 0 && <p class="dim">No node is online.</p>}
        <ul class="tally" aria-label="Nodes">
          {nodes.map(({ id, name, draining }) => (
            <li key={id}>
              <Swatch colour={nodeColour(name)} />
              <a href={linkTo("nodes")}>{name}</a>
              {draining && <Badge colour={STATUS_COLOURS.draining}>draining</Badge>}
              <Share servers={servers.filter((server) => server.node_id === id)} />
            </li>
          ))}
          {outside.length > 0 && (
            <li>
              <Swatch colour={nodeColour(null)} />
              Outside servers
              <Share servers={outside} />
            </li>
          )}
        </ul>
      </section>
      {game.factions.length > 0 && (
        <section>
          <h3>Factions</h3>
          <ul class="tally" aria-label="Factions">
            {game.factions.map((faction) => {
              const contested = marks.filter(({ contester }) => contester === faction.id).length;
              return (
                <li key={faction.id}>
                  <FactionName faction={faction} />
                  <span class="amount">
                    {counted(marks.filter(({ owner }) => owner === faction.id).length, "hex", "hexes")}
                    {contested > 0 && ` · taking ${whole(contested)}`}
                  </span>
                </li>
              );
            })}
          </ul>
        </section>
      )}
      <section>
        <h3>Hexes</h3>
        <ul class="tally" aria-label="Hexes by status">
          {Object.entries(STATUS_COLOURS).map(([status, colour]) => (
            <li key={status}>
              <Swatch colour={colour} />
              {status}
              <span class="amount">{whole(countOf(status))}</span>
            </li>
          ))}
        </ul>
      </section>
      <section>
        <h3>Busiest</h3>
        {busiest.length === 0 && (
          <p class="dim">Nobody is in this world. A hex starts when a player comes near.</p>
        )}
        <ul class="tally" aria-label="Busiest hexes">
          {busiest.map((server) => (
            <li key={server.zone_id}>
              <Swatch colour={nodeColour(server.node)} />
              <a href={linkToHex(server)}>Hex {hexName(server)}</a>
              <span class="amount">
                {whole(server.player_count)} of {whole(server.max_players)}
              </span>
            </li>
          ))}
        </ul>
      </section>
    </>
  );
}

function Share({ servers }: { servers: Server[] }) {
  return (
    <span class="amount">
      {counted(servers.length, "hex", "hexes")} · {counted(playersOn(servers), "player")}
    </span>
  );
}
