/** One world's leaderboards, and taking a score or a whole board off them. */

import { type Api, type Schemas, unwrap } from "@hexshard/sdk";
import { Trash2, Trophy, X } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { choose, linkTo, listPage, type Route } from "../data/route.ts";
import { Action } from "../ui/action.tsx";
import { counted, whole } from "../ui/format.ts";
import { PageHeader } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { PagedTable } from "../ui/table.tsx";

interface Board {
  /** The world's. */
  id: string;
  board: string;
}

export function LeaderboardsPage({ id, route }: { id: string; route: Route }) {
  const page = listPage(route);
  const live = useLive((api) => load(api, id, route.query.board, page), [route.query.board, page], 3000);
  const { world, boards = [], chosen } = live.data ?? {};
  return (
    <>
      <PageHeader title="Leaderboards" note={world && `${world.name} has ${counted(boards.length, "board")}`}>
        {chosen && (
          <>
            <select
              class="board-chooser"
              aria-label="Board"
              value={chosen.name}
              onChange={({ currentTarget }) => choose({ board: currentTarget.value, page: undefined })}
            >
              {boards.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
            <DeleteBoard key={chosen.name} id={id} board={chosen.name} players={chosen.players} />
          </>
        )}
      </PageHeader>
      <a href={linkTo("worlds")}>All worlds</a>
      <Loaded live={live}>
        {({ chosen }) =>
          chosen ? (
            <PagedTable
              name="scores"
              columns={["Rank", "Player", "Score", ""]}
              pagination={chosen.pagination}
              rows={chosen.rows.map((row) => (
                <Row key={`${chosen.name} ${row.player_id}`} id={id} board={chosen.name} row={row} />
              ))}
              empty={<p class="dim">The board is not that long.</p>}
            />
          ) : (
            <Empty icon={Trophy} title="No scores yet">
              A board appears when a script first calls <code>world.score</code> for it.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

async function load(api: Api, id: string, wanted: string | undefined, page: number) {
  const [world, { leaderboards: boards }] = await Promise.all([
    unwrap(api.GET("/api/worlds/{id}", { params: { path: { id } } })),
    unwrap(api.GET("/api/worlds/{id}/leaderboards", { params: { path: { id } } })),
  ]);
  const board = boards.find(({ name }) => name === wanted) ?? boards.at(0);
  if (!board) return { world, boards };
  const params = { path: { id, board: board.name }, query: { page, limit: 50 } };
  const listed = await unwrap(api.GET("/api/worlds/{id}/leaderboards/{board}", { params }));
  return { world, boards, chosen: { ...board, ...listed } };
}

function Row({ id, board, row }: Board & { row: Schemas["LeaderboardRow"] }) {
  const { rank, player_id: player, name, score } = row;
  return (
    <tr>
      <td class="dim">{whole(rank)}</td>
      <td class="prose">
        <a href={linkTo("players", { id: player })}>{name}</a>
      </td>
      <td>{whole(score)}</td>
      <td>
        <Action
          icon={X}
          label="Remove"
          title={`Remove the score of ${name}?`}
          tone="danger"
          run={async ({ api, headers }) => {
            const params = { path: { id, board, player } };
            await api.DELETE("/api/admin/worlds/{id}/leaderboards/{board}/players/{player}", {
              params,
              headers,
            });
            return `${name} is off ${board}.`;
          }}
        >
          <p>
            Their {whole(score)} on {board} goes for good. They can score there again.
          </p>
        </Action>
      </td>
    </tr>
  );
}

function DeleteBoard({ id, board, players }: Board & { players: number }) {
  return (
    <Action
      icon={Trash2}
      label="Delete board"
      title={`Delete ${board}?`}
      tone="danger"
      run={async ({ api, headers }) => {
        await api.DELETE("/api/admin/worlds/{id}/leaderboards/{board}", {
          params: { path: { id, board } },
          headers,
        });
        return `${board} has been deleted.`;
      }}
    >
      <p>The scores of {counted(players, "player")} go for good. The next score starts the board afresh.</p>
    </Action>
  );
}
