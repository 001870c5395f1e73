/** Finding a player, whose panel then opens beside the list. */

import "./players.css";
import { unwrap } from "@hexshard/sdk";
import { UserSearch } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { choose, linkTo, listPage, type Route } from "../data/route.ts";
import type { Player } from "../data/types.ts";
import { age, counted, moment } from "../ui/format.ts";
import { PageHeader, Pager, Segments } from "../ui/parts.tsx";
import { SearchBox } from "../ui/search.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { PlayerPanel } from "./panel.tsx";
import { Standing } from "./standing.tsx";

export function PlayersPage({ route }: { route: Route }) {
  const { search, id } = route.query;
  const online = route.query.online === undefined ? undefined : route.query.online === "true";
  const query = { search, online, page: listPage(route) };
  const live = useLive(
    (api) => unwrap(api.GET("/api/admin/players", { params: { query } })),
    Object.values(query),
    2000,
  );
  const filtered = search !== undefined || online !== undefined;
  const total = live.data && counted(live.data.pagination.total, "player") + (filtered ? " found" : "");

  return (
    <>
      <PageHeader title="Players" note={total}>
        <SearchBox
          label="Search players"
          placeholder="Name or id"
          search={search}
          onSearch={(search) => choose({ search, page: undefined, id: undefined })}
        />
        <Segments
          label="Show"
          options={[
            [undefined, "All"],
            [true, "Online"],
            [false, "Offline"],
          ]}
          value={online}
          onChange={(shown) => choose({ online: shown?.toString(), page: undefined, id: undefined })}
        />
      </PageHeader>
      <div class="players">
        <div class="player-list">
          <Loaded live={live}>
            {({ players, pagination }) => (
              <>
                {players.length > 0 ? (
                  <PlayerTable players={players} route={route} />
                ) : (
                  <Empty icon={UserSearch} title={filtered ? "No player matches" : "No players here"}>
                    {filtered
                      ? "Search by part of a name, or by a whole id."
                      : "Everyone who logs in is listed."}
                  </Empty>
                )}
                <Pager pagination={pagination} />
              </>
            )}
          </Loaded>
        </div>
        {id !== undefined && <PlayerPanel key={id} id={id} onClose={() => choose({ id: undefined })} />}
      </div>
    </>
  );
}

function PlayerTable({ players, route: { query } }: { players: Player[]; route: Route }) {
  return (
    <table class="card">
      <thead>
        <tr>
          <th>Name</th>
          <th>Status</th>
          <th class="wide-only">Zone</th>
          <th class="wide-only">Account</th>
          <th class="wide-only">Created</th>
        </tr>
      </thead>
      <tbody>
        {players.map((player) => (
          <tr key={player.player_id} aria-current={player.player_id === query.id}>
            <td class="prose">
              <a href={linkTo("players", { ...query, id: player.player_id })}>{player.name}</a>
            </td>
            <td>
              <Standing player={player} />
            </td>
            <td class="wide-only dim">
              <code>{player.zone_id ?? "–"}</code>
            </td>
            <td class="wide-only dim">{player.guest ? "guest" : "password"}</td>
            <td class="wide-only dim" title={moment(player.created_at)}>
              {age(player.created_at)} ago
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
