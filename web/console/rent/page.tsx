/** The daily rent runs, newest first, with the leases that they could not settle. */

import "./rent.css";
import { type Schemas, unwrap } from "@hexshard/sdk";
import { CalendarClock, Play } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { listPage, type Route } from "../data/route.ts";
import { Action } from "../ui/action.tsx";
import { counted, milliseconds, moment, whole } from "../ui/format.ts";
import { Badge, Fact, PageHeader, Pager } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";

type Run = Schemas["RentRun"];

export function RentPage({ route }: { route: Route }) {
  const query = { page: listPage(route) };
  const live = useLive(
    (api) => unwrap(api.GET("/api/admin/rent/runs", { params: { query } })),
    [query.page],
    3000,
  );
  return (
    <>
      <PageHeader title="Rent" note="Leases are billed every day at 06:00 UTC">
        <Action
          icon={Play}
          label="Run now"
          title="Run rent now?"
          tone="primary"
          run={async ({ api, headers }) => {
            const run = await unwrap(api.POST("/api/admin/rent/run", { headers }));
            const outcome = run.failed > 0 ? `has ${counted(run.failed, "failed lease")}` : "is complete";
            return `The run of ${day(run)} ${outcome}.`;
          }}
        >
          <p>
            This does what is left of the latest run, and tries its failed leases again. Nobody is billed
            twice.
          </p>
        </Action>
      </PageHeader>
      <Loaded live={live}>
        {({ runs, pagination }) => (
          <>
            {runs.length === 0 && (
              <Empty icon={CalendarClock} title="No runs here">
                One is made when control starts, and then one a day.
              </Empty>
            )}
            {runs.map((run) => (
              <RunCard key={run.scheduled_for} run={run} />
            ))}
            <Pager pagination={pagination} />
          </>
        )}
      </Loaded>
    </>
  );
}

function day(run: Run): string {
  return new Date(run.scheduled_for).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
}

function RunCard({ run }: { run: Run }) {
  const { started_at, finished_at, failed, failures } = run;
  return (
    <section class="card run" aria-label={`Run of ${day(run)}`}>
      <header>
        <div>
          <h2 class="named">
            {day(run)}
            {!finished_at && <Badge colour="var(--warning)">unfinished</Badge>}
            {failed > 0 && <Badge colour="var(--danger)">{whole(failed)} failed</Badge>}
            {finished_at && failed === 0 && <Badge colour="var(--accent)">complete</Badge>}
          </h2>
          <p class="dim">
            Started {moment(started_at)}
            {finished_at && `, took ${milliseconds(Date.parse(finished_at) - Date.parse(started_at))}`}
          </p>
        </div>
        <dl class="figures">
          <Fact name="Billed">{whole(run.billed)}</Fact>
          <Fact name="Paid">{whole(run.paid)}</Fact>
          <Fact name="Credits">{whole(run.collected)}</Fact>
          <Fact name="Overdue">{whole(run.overdue)}</Fact>
          <Fact name="Evicted">{whole(run.evicted)}</Fact>
          <Fact name="Ended">{whole(run.ended)}</Fact>
        </dl>
      </header>
      {failures.length > 0 && (
        <table aria-label="Leases that failed">
          <thead>
            <tr>
              <th>Lease</th>
              <th>Cause</th>
              <th class="wide-only">Attempts</th>
              <th>Now</th>
            </tr>
          </thead>
          <tbody>
            {failures.map(({ lease_id, cause, attempts, settled }) => (
              <tr key={lease_id}>
                <td>
                  <code>{lease_id}</code>
                </td>
                <td class="prose">{cause}</td>
                <td class="wide-only">{whole(attempts)}</td>
                <td>{settled ? <Badge>settled</Badge> : <Badge colour="var(--danger)">retrying</Badge>}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
