/** One player: where they are, what they carry and what an operator can do to them. */

import { unwrap } from "@hexshard/sdk";
import { useEffect, useRef } from "preact/hooks";
import { allServers, isHexServer } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { linkTo } from "../data/route.ts";
import { moment, whole } from "../ui/format.ts";
import { Fact, PanelHeader } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { Grant } from "./grant.tsx";
import { Inventories } from "./inventories.tsx";
import { Ban, Kick, Mute } from "./sanctions.tsx";
import { Standing } from "./standing.tsx";
import { Teleport } from "./teleport.tsx";

export function PlayerPanel({ id, onClose }: { id: string; onClose(): void }) {
  const live = useLive(
    (api) => unwrap(api.GET("/api/admin/players/{id}", { params: { path: { id } } })),
    [],
    1000,
  );
  const serverId = live.data?.server_id;
  const servers = useLive(async (api) => (serverId ? allServers(api) : []), [serverId]);
  const server = servers.data?.find(({ server_id }) => server_id === serverId);
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus(), []);

  return (
    <aside ref={panel} class="card panel" aria-label="Chosen player" tabIndex={-1}>
      <PanelHeader onClose={onClose}>{live.data?.name ?? "Player"}</PanelHeader>
      <Loaded live={live}>
        {(player) => (
          <>
            <dl class="facts">
              <Fact name="Status">
                <Standing player={player} />
              </Fact>
              {server && (
                <Fact name="Where">
                  {isHexServer(server) ? (
                    <a href={linkTo("map", { world: server.world_id, q: server.q, r: server.r })}>
                      Hex {server.q}, {server.r}
                    </a>
                  ) : (
                    `Zone ${server.zone_id}`
                  )}{" "}
                  on {server.node ?? "an outside server"}
                </Fact>
              )}
              {player.position && (
                <Fact name="Last saved at">
                  {player.position.map((mm, axis) => `${"xyz"[axis]} ${whole(mm / 1000)}`).join(", ")}
                </Fact>
              )}
              <Fact name="Health">{player.health ?? "–"}</Fact>
              <Fact name="Credits">
                <a href={linkTo("ledger", { account: id })}>In the ledger</a>
              </Fact>
              <Fact name="Id">
                <code>{player.player_id}</code>
              </Fact>
              <Fact name="Created">{moment(player.created_at)}</Fact>
            </dl>
            <div class="player-actions">
              <Teleport player={player} worldId={server?.world_id ?? undefined} />
              <Grant player={player} />
              <Mute player={player} />
              <Kick player={player} />
              <Ban player={player} />
            </div>
            <Inventories inventories={player.inventories} />
          </>
        )}
      </Loaded>
    </aside>
  );
}
