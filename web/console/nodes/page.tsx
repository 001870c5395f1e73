/** The cluster's nodes: their load as charts, and draining one. */

import "./nodes.css";
import { unwrap } from "@hexshard/sdk";
import { ArrowDownToLine, ServerOff } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { listPage, type Route } from "../data/route.ts";
import type { Node } from "../data/types.ts";
import { Action } from "../ui/action.tsx";
import { nodeColour, STATUS_COLOURS } from "../ui/colours.ts";
import { age, byteRate, counted, milliseconds, whole } from "../ui/format.ts";
import { Badge, Fact, PageHeader, Pager, Swatch } from "../ui/parts.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { Chart, type Measure } from "./chart.tsx";

const MEASURES: readonly Measure[] = [
  {
    title: "Tick time",
    lines: [{ colour: "#3ed6b5", of: (load) => load.tick_ms }],
    leastTop: 5,
    format: milliseconds,
  },
  {
    title: "Traffic",
    lines: [
      { name: "out", colour: "#6cb2ff", of: (load) => load.bytes_out_s },
      { name: "in", colour: "#c792f5", of: (load) => load.bytes_in_s },
    ],
    leastTop: 2000,
    format: byteRate,
  },
  {
    title: "Commit lag",
    lines: [{ colour: "#f6bd54", of: (load) => load.commit_lag_ms }],
    leastTop: 20,
    format: milliseconds,
  },
];

export function NodesPage({ route }: { route: Route }) {
  const query = { page: listPage(route), limit: 12 };
  const live = useLive(
    (api) => unwrap(api.GET("/api/admin/nodes", { params: { query } })),
    [query.page],
    1000,
  );

  return (
    <>
      <PageHeader title="Nodes" note={live.data && `${counted(live.data.pagination.total, "node")} online`} />
      <Loaded live={live}>
        {({ nodes, pagination }) => {
          const takers = pagination.total - nodes.filter((node) => node.draining).length;
          return (
            <>
              {pagination.total === 0 && (
                <Empty icon={ServerOff} title="No node is online">
                  Nobody can play until one is. Start one with{" "}
                  <code>hexshard node --url URL --name NAME</code>.
                </Empty>
              )}
              {nodes.map((node) => (
                <NodeCard key={node.id} node={node} isLast={takers <= 1} />
              ))}
              <Pager pagination={pagination} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function NodeCard({ node, isLast }: { node: Node; isLast: boolean }) {
  const { name } = node;
  return (
    <section class="card node" aria-label={name}>
      <header>
        <div>
          <h2 class="named">
            <Swatch colour={nodeColour(name)} />
            <span>{name}</span>
            {node.draining && <Badge colour={STATUS_COLOURS.draining}>draining</Badge>}
          </h2>
          <code class="dim">{node.url}</code>
        </div>
        <dl class="figures">
          <Fact name="Players">{whole(node.players)}</Fact>
          <Fact name="Zones">{whole(node.zones.length)}</Fact>
          <Fact name="Busy">{whole(node.load.busy * 100)}%</Fact>
          <Fact name="Up for">{age(node.started_at)}</Fact>
        </dl>
        <Action
          icon={ArrowDownToLine}
          label="Drain"
          title={`Drain ${name}?`}
          tone="danger"
          disabled={node.draining}
          run={async ({ api, headers }) => {
            await api.POST("/api/admin/nodes/{name}/drain", { params: { path: { name } }, headers });
            return `Draining ${name}. It leaves this list once it has stopped.`;
          }}
        >
          <p>
            It has {counted(node.zones.length, "zone")} and {counted(node.players, "player")}.{" "}
            {!isLast && "They move to the other nodes and play on. "}
            The node stops once it is empty, and this cannot be called off.
          </p>
          {isLast && (
            <Problem>
              No other node can take them. The zones are saved and stopped, and nobody can play until a node
              starts.
            </Problem>
          )}
        </Action>
      </header>
      <div class="charts">
        {MEASURES.map((measure) => (
          <Chart key={measure.title} measure={measure} node={node} />
        ))}
      </div>
    </section>
  );
}
