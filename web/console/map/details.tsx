/** Beside the map: all that is known of the chosen hex. */

import { type Game, type Hex, HexGrid, unwrap } from "@hexshard/sdk";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/route.ts";
import type { Mark, Server } from "../data/types.ts";
import { nodeColour, STATUS_COLOURS } from "../ui/colours.ts";
import { FactionName } from "../ui/faction.tsx";
import { age, whole } from "../ui/format.ts";
import { Badge, Fact, PanelHeader, Swatch } from "../ui/parts.tsx";
import type { Scene } from "./draw.ts";
import { hexName } from "../../common/hex-map.ts";

export function HexDetails({ hex, scene, onClose }: { hex: Hex; scene: Scene; onClose(): void }) {
  const { world } = scene;
  const server = scene.servers.find(({ q, r }) => q === hex.q && r === hex.r);
  const players = scene.players.filter((player) => player.server_id === server?.server_id);
  const status = server?.status ?? "idle";
  const { x, z } = new HexGrid(world.hex_radius).centre(hex);
  // Ids are opaque, so an idle hex's has to be asked for.
  const located = useLive(
    (api) =>
      unwrap(api.GET("/api/worlds/{id}/locate", { params: { path: { id: world.id }, query: { x, z } } })),
    [world.id, x, z],
  );

  return (
    <>
      <PanelHeader onClose={onClose}>Hex {hexName(hex)}</PanelHeader>
      <dl class="facts">
        <Fact name="Status">
          <Badge colour={server && STATUS_COLOURS[status]}>{status}</Badge>
        </Fact>
        <MarkFacts mark={scene.marks.find(({ q, r }) => q === hex.q && r === hex.r)} game={scene.game} />
        {server && <ServerFacts server={server} />}
        <Fact name="Zone">
          <code>{server?.zone_id ?? located.data?.zone_id ?? "…"}</code>
        </Fact>
        <Fact name="Centre">
          x {whole(x)} m, z {whole(z)} m
        </Fact>
      </dl>
      {!server && <p class="dim">No server runs this hex now. Whatever was built here is stored.</p>}
      {players.length > 0 && (
        <section>
          <h3>Who is here</h3>
          <ul class="tally">
            {players.map(({ player_id, name }) => (
              <li key={player_id}>
                <a href={linkTo("players", { id: player_id })}>{name}</a>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

function MarkFacts({ mark, game }: { mark?: Mark; game: Game }) {
  const [owner, contester] = [game.faction(mark?.owner), game.faction(mark?.contester)];
  return (
    <>
      {mark?.label && <Fact name="Label">{mark.label}</Fact>}
      {game.factions.length > 0 && (
        <Fact name="Owner">{owner ? <FactionName faction={owner} /> : "nobody"}</Fact>
      )}
      {contester && (
        <>
          <Fact name="Contester">
            <FactionName faction={contester} />
          </Fact>
          <Fact name="Progress">{mark?.progress}%</Fact>
        </>
      )}
    </>
  );
}

function ServerFacts({ server }: { server: Server }) {
  return (
    <>
      <Fact name="Players">
        {whole(server.player_count)} of {whole(server.max_players)}
      </Fact>
      <Fact name="Seats held">{whole(server.seats)}</Fact>
      <Fact name="Node">
        <span class="named">
          <Swatch colour={nodeColour(server.node)} />
          <span>{server.node ?? "an outside server"}</span>
        </span>
      </Fact>
      <Fact name="Address">
        <code>
          {server.host}:{server.port}
        </code>
      </Fact>
      <Fact name="Up for">{age(server.started_at)}</Fact>
      <Fact name="Server">
        <code>{server.server_id}</code>, epoch {server.epoch}
      </Fact>
    </>
  );
}
