/** The leaderboards of the player's world, with their own place on each. */

import type { Schemas } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { usePages } from "./context.ts";
import { Load, Pager } from "./ui/loading.tsx";
import { Tabs } from "./ui/parts.tsx";

const ROWS_PER_PAGE = 20;
/** More boards than this are chosen from a list. */
const MOST_TABS = 6;

type ScoreRow = Schemas["LeaderboardRow"];

const figure = (value: number) => value.toLocaleString("en");

export function ScoresPage() {
  const { client, session } = usePages();
  const { place } = session;
  if (place.kind !== "hex") return <p class="faint">Leaderboards belong to worlds, and you are in a zone.</p>;
  return (
    <Load key={place.worldId} from={() => client.leaderboards.list(place.worldId)}>
      {(boards) =>
        boards.length === 0 ? (
          <p class="faint">This world has no leaderboard yet.</p>
        ) : (
          <Boards world={place.worldId} names={boards.map(({ name }) => name)} />
        )
      }
    </Load>
  );
}

function Boards({ world, names }: { world: string; names: string[] }) {
  const [picked, pick] = useState<string>();
  const board = names.find((name) => name === picked) ?? names[0];
  return (
    <>
      {names.length <= MOST_TABS ? (
        <Tabs label="Boards" names={names} current={board} onPick={pick} />
      ) : (
        <select aria-label="Board" value={board} onChange={({ currentTarget }) => pick(currentTarget.value)}>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <Board key={board} world={world} board={board} />
    </>
  );
}

function Board({ world, board }: { world: string; board: string }) {
  const { client, playerId } = usePages();
  const [page, turnTo] = useState(1);

  async function load() {
    const listed = await client.leaderboards.page(world, board, { page, limit: ROWS_PER_PAGE });
    const inPage = listed.rows.find(({ player_id }) => player_id === playerId);
    const mayBeElsewhere = !inPage && listed.pagination.pages > 1;
    return {
      ...listed,
      own: mayBeElsewhere ? await client.leaderboards.rowOf(world, board, playerId) : inPage,
    };
  }

  return (
    <Load from={load} inputs={[page]}>
      {({ rows, pagination, own }) => (
        <section aria-label={board}>
          <p class="faint">
            {own
              ? `You are number ${figure(own.rank)} of ${figure(pagination.total)}, with ${figure(own.score)}.`
              : "You have no score here yet."}
          </p>
          <Table rows={rows} playerId={playerId} />
          <Pager page={page} pages={pagination.pages} onTurn={turnTo} />
        </section>
      )}
    </Load>
  );
}

function Table({ rows, playerId }: { rows: ScoreRow[]; playerId: string }) {
  return (
    <table class="scores">
      <thead>
        <tr>
          <th>Rank</th>
          <th>Player</th>
          <th>Score</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ rank, player_id, name, score }) => (
          <tr key={player_id} aria-current={player_id === playerId}>
            <td>{figure(rank)}</td>
            <td>
              <bdi>{name}</bdi>
            </td>
            <td class="amount">{figure(score)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
