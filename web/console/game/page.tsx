/** The game that is in force, and what has gone wrong in its scripts, newest first. */

import "./game.css";
import { fetchGame, type Game, type Schemas, unwrap } from "@hexshard/sdk";
import { CircleCheck } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { listPage, type Route } from "../data/route.ts";
import { counted, whole } from "../ui/format.ts";
import { FactionName } from "../ui/faction.tsx";
import { Badge, Fact, PageHeader } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Moment, PagedTable } from "../ui/table.tsx";
import { DeadLetters } from "./letters.tsx";

export function GamePage({ route }: { route: Route }) {
  const query = { page: listPage(route), limit: 50 };
  const live = useLive(
    (api) =>
      Promise.all([
        fetchGame(api),
        unwrap(api.GET("/api/admin/game/faults", { params: { query } })),
        unwrap(api.GET("/api/admin/game/dead-letters")),
      ]),
    [query.page],
    2000,
  );
  return (
    <>
      <PageHeader title="Game" note="The rules that every node runs" />
      <Loaded live={live}>
        {([game, { faults, pagination }, letters]) => (
          <>
            <Summary game={game} />
            <DeadLetters list={letters} game={game} />
            <h2>Script faults</h2>
            <PagedTable
              name="faults"
              columns={["Last seen", "Where", "What went wrong", "Hook and zone", "Revision"]}
              pagination={pagination}
              rows={faults.map((fault, row) => (
                <Row key={row} fault={fault} isCurrent={fault.revision >= game.revision} />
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

function Summary({ game: { name, version, revision, factions, kinds, commands } }: { game: Game }) {
  return (
    <>
      <dl class="card figures game-figures">
        <Fact name="Name">{name}</Fact>
        <Fact name="Version">{whole(version)}</Fact>
        <Fact name="Revision">{whole(revision)}</Fact>
      </dl>
      <dl class="card game-parts">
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

function Row({ fault, isCurrent }: { fault: Schemas["CountedFault"]; isCurrent: boolean }) {
  const { at, file, line, message, count = 1, hook, zone_id, revision } = fault;
  return (
    <tr>
      <td class="dim">
        <Moment at={at} />
      </td>
      <td>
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
