/** The games that are in force, and what has gone wrong in their scripts, newest first. */

import "./game.css";
import { type Api, type Game, type Schemas, unwrap } from "@hexshard/sdk";
import { CircleCheck } from "lucide-preact";
import { allGames, allWorlds, gamesById } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { choose, linkTo, listPage, type Route } from "../data/route.ts";
import type { GameSummary, World } from "../data/types.ts";
import { counted, whole } from "../ui/format.ts";
import { FactionName } from "../ui/faction.tsx";
import { Badge, Fact, PageHeader } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Moment, PagedTable } from "../ui/table.tsx";
import { DeadLetters } from "./letters.tsx";

export function GamePage({ route }: { route: Route }) {
  const [asked, page] = [route.query.game, listPage(route)];
  const live = useLive((api) => load(api, asked, page), [asked, page], 2000);
  const { games = [], game } = live.data ?? {};
  return (
    <>
      <PageHeader
        title="Game"
        note={
          games.length > 1
            ? `This cluster has ${counted(games.length, "game")}`
            : "The rules that every node runs"
        }
      >
        {games.length > 1 && (
          <select
            aria-label="Game"
            value={game?.id}
            onChange={({ currentTarget }) => choose({ game: currentTarget.value })}
          >
            {games.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
      </PageHeader>
      <Loaded live={live}>
        {({ game, worlds, faults, pagination, letters, fetched }) => (
          <>
            {game && <Summary game={game} worlds={worlds.filter(({ game_id }) => game_id === game.id)} />}
            <DeadLetters list={letters} games={fetched} />
            <h2>{games.length > 1 ? "Script faults of all games" : "Script faults"}</h2>
            <PagedTable
              name="faults"
              columns={["Last seen", "Where", "What went wrong", "Hook and zone", "Revision"]}
              pagination={pagination}
              rows={faults.map((fault, row) => (
                <Row key={row} fault={fault} games={games} />
              ))}
              empty={
                <Empty icon={CircleCheck} title="No script has failed">
                  A hook that throws or overruns is undone, and listed here with its file and line.
                </Empty>
              }
            />
          </>
        )}
      </Loaded>
    </>
  );
}

/** Unless a game is `asked` for, it is the default world's. */
async function load(api: Api, asked: string | undefined, page: number) {
  const [games, worlds, faults, letters] = await Promise.all([
    allGames(api),
    allWorlds(api),
    unwrap(api.GET("/api/admin/game/faults", { params: { query: { page, limit: 50 } } })),
    unwrap(api.GET("/api/admin/game/dead-letters")),
  ]);
  const wanted = asked ?? worlds.find(({ is_default }) => is_default)?.game_id;
  const { id } = games.find(({ id }) => id === wanted) ?? games[0];
  const fetched = await gamesById(api, [id, ...letters.letters.flatMap(({ game_id }) => game_id ?? [])]);
  return { games, worlds, ...faults, letters, fetched, game: fetched.get(id) };
}

function Summary({ game, worlds }: { game: Game; worlds: World[] }) {
  const { id, name, version, revision, factions, kinds, commands } = game;
  return (
    <>
      <dl class="card figures game-figures">
        <Fact name="Name">{name}</Fact>
        <Fact name="Version">{whole(version)}</Fact>
        <Fact name="Revision">{whole(revision)}</Fact>
        <Fact name="Id">{id}</Fact>
      </dl>
      <dl class="card game-parts">
        <Fact name="Worlds">
          {worlds.length > 0
            ? worlds.map(({ id, name }) => (
                <a key={id} href={linkTo("map", { world: id })}>
                  {name}
                </a>
              ))
            : "none"}
        </Fact>
        <Fact name="Factions">
          {factions.length > 0
            ? factions.map((faction) => <FactionName key={faction.id} faction={faction} />)
            : "none"}
        </Fact>
        <Fact name="Things">{kinds.map(({ label }) => label).join(", ") || "none"}</Fact>
        <Fact name="Commands">{commands.map(({ name }) => `/${name}`).join(", ") || "none"}</Fact>
      </dl>
    </>
  );
}

function Row({ fault, games }: { fault: Schemas["CountedFault"]; games: GameSummary[] }) {
  const { at, file, line, message, count = 1, hook, zone_id, game_id, revision } = fault;
  const game = games.find(({ id }) => id === game_id);
  const isCurrent = game !== undefined && revision >= game.revision;
  return (
    <tr>
      <td class="dim">
        <Moment at={at} />
      </td>
      <td>
        {games.length > 1 && <p class="dim">{game?.name}</p>}
        <code>{line > 0 ? `${file}:${line}` : file}</code>
      </td>
      <td class="prose">
        <span class="fault">{message}</span> {count > 1 && <Badge>{counted(count, "time")}</Badge>}
      </td>
      <td class="dim">
        <code>{hook}</code>
        {zone_id && (
          <>
            {" "}
            in <code>{zone_id}</code>
          </>
        )}
      </td>
      <td>
        <Badge colour={isCurrent ? "var(--danger)" : undefined}>
          {whole(revision)}, {isCurrent ? "in force" : "replaced"}
        </Badge>
      </td>
    </tr>
  );
}
