/** One webhook's recent and waiting events, newest first. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { Inbox } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { listPage, type Route } from "../data/route.ts";
import { counted } from "../ui/format.ts";
import { Badge } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Moment, PagedTable } from "../ui/table.tsx";

const STATUS_COLOURS = { pending: "var(--warning)", delivered: "var(--accent)", dropped: "var(--danger)" };

export function Deliveries({ id, route }: { id: string; route: Route }) {
  const params = { path: { id }, query: { page: listPage(route), limit: 50 } };
  const live = useLive(
    (api) => unwrap(api.GET("/api/admin/webhooks/{id}/deliveries", { params })),
    [params.query.page],
    2000,
  );
  return (
    <>
      <h2>Deliveries</h2>
      <Loaded live={live}>
        {({ deliveries, pagination }) => (
          <PagedTable
            name="deliveries"
            columns={["Happened", "Event", "Status", "Tries"]}
            pagination={pagination}
            rows={deliveries.map((delivery) => (
              <Row key={delivery.id} delivery={delivery} />
            ))}
            empty={
              <Empty icon={Inbox} title="Nothing recent">
                Events are listed here from the moment that they happen.
              </Empty>
            }
          />
        )}
      </Loaded>
    </>
  );
}

function Row({
  delivery: { id, at, topic, status, attempts, last_error, body },
}: {
  delivery: Schemas["Delivery"];
}) {
  return (
    <tr>
      <td class="dim">
        <Moment at={at} />
      </td>
      <td class="prose">
        <details>
          <summary>{topic}</summary>
          <p class="dim">
            webhook-id: <code>{id}</code>
          </p>
          <pre>{body}</pre>
        </details>
      </td>
      <td>
        <Badge colour={STATUS_COLOURS[status]}>{status === "pending" ? "waiting" : status}</Badge>
      </td>
      <td class="prose dim">
        {counted(attempts, "try", "tries")}
        {last_error !== null && ` · ${last_error}`}
      </td>
    </tr>
  );
}
