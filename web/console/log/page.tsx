/** What operators have done, newest first. */

import "./log.css";
import { type Schemas, unwrap } from "@hexshard/sdk";
import { ScrollText } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { linkTo, listPage, type Route } from "../data/route.ts";
import { Badge, PageHeader } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Moment, PagedTable } from "../ui/table.tsx";

const toPlayer = (id: string) => linkTo("players", { id });
const toLedger = (account: string) => linkTo("ledger", { account });

/** An action that is not listed is shown plain. */
const ACTIONS: Record<string, { colour?: string; link?(target: string): string } | undefined> = {
  create_world: { colour: "var(--accent)", link: (world) => linkTo("map", { world }) },
  drain_node: { colour: "var(--warning)" },
  drain_server: { colour: "var(--warning)" },
  kick: { colour: "var(--danger)", link: toPlayer },
  ban: { colour: "var(--danger)", link: toPlayer },
  unban: { link: toPlayer },
  mute: { colour: "var(--warning)", link: toPlayer },
  unmute: { link: toPlayer },
  teleport: { link: toPlayer },
  teleport_failed: { colour: "var(--warning)", link: toPlayer },
  grant: { link: toPlayer },
  grant_credits: { link: toLedger },
  top_up: { link: toLedger },
  refund: { colour: "var(--warning)", link: toLedger },
  run_rent: { link: () => linkTo("rent") },
};

export function LogPage({ route }: { route: Route }) {
  const query = { page: listPage(route), limit: 50 };
  const live = useLive((api) => unwrap(api.GET("/api/admin/log", { params: { query } })), [query.page], 3000);
  return (
    <>
      <PageHeader title="Log" note="Changes made with the admin key" />
      <Loaded live={live}>
        {({ entries, pagination }) => (
          <PagedTable
            name="log"
            columns={["Time", "Action", "Target", "Detail", "From"]}
            pagination={pagination}
            rows={entries.map((entry) => (
              <Row key={entry.id} entry={entry} />
            ))}
            empty={
              <Empty icon={ScrollText} title="Nothing here yet">
                Drains, kicks, bans and new worlds are listed as they happen.
              </Empty>
            }
          />
        )}
      </Loaded>
    </>
  );
}

function Row({ entry: { at, action, target, detail, address } }: { entry: Schemas["AdminLogEntry"] }) {
  const { colour, link } = ACTIONS[action] ?? {};
  return (
    <tr>
      <td class="dim">
        <Moment at={at} />
      </td>
      <td>
        <Badge colour={colour}>{action.replaceAll("_", " ")}</Badge>
      </td>
      <td class="prose">
        <code>{link ? <a href={link(target)}>{target}</a> : target}</code>
      </td>
      <td class="prose">{detail}</td>
      <td class="dim">
        <code>{address}</code>
      </td>
    </tr>
  );
}
