/** Every movement of credits, newest first. */

import "./ledger.css";
import { type Schemas, unwrap } from "@hexshard/sdk";
import { Coins } from "lucide-preact";
import { useLive } from "../data/live.ts";
import { choose, linkTo, listPage, type Route } from "../data/route.ts";
import { counted, moment, whole } from "../ui/format.ts";
import { Badge, Fact, PageHeader, Pager, Segments } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { GrantCredits, Refund, TopUp } from "./actions.tsx";

type Transaction = Schemas["Transaction"];

const HOUSE = ["mint", "shop", "platform"];

const KIND_COLOURS: Partial<Record<Transaction["kind"], string>> = {
  grant: "var(--accent)",
  top_up: "var(--accent)",
  refund: "var(--warning)",
  forfeit: "var(--danger)",
};

export function LedgerPage({ route }: { route: Route }) {
  const { account } = route.query;
  const query = { account, page: listPage(route), limit: 50 };
  const live = useLive(
    (api) => unwrap(api.GET("/api/admin/ledger", { params: { query } })),
    Object.values(query),
    3000,
  );
  const player = account === undefined || HOUSE.includes(account) ? undefined : account;
  const accounts = [...HOUSE, ...(player ? [player] : [])];

  return (
    <>
      <PageHeader title="Ledger" note={live.data && counted(live.data.pagination.total, "transaction")}>
        <Segments<string | undefined>
          label="Account"
          options={[[undefined, "All"], ...accounts.map((name): [string, string] => [name, name])]}
          value={account}
          onChange={(account) => choose({ account, page: undefined })}
        />
        <GrantCredits player={player} />
        <TopUp player={player} />
      </PageHeader>
      <Loaded live={live}>
        {({ transactions, house: { mint, shop, platform }, pagination }) => (
          <>
            <dl class="card figures house">
              <Fact name="Players hold">{whole(-mint - shop - platform)}</Fact>
              <Fact name="Granted">{whole(-mint)}</Fact>
              <Fact name="Sold, less refunds">{whole(-shop)}</Fact>
              <Fact name="The platform has">{whole(platform)}</Fact>
            </dl>
            {transactions.length === 0 ? (
              <Empty icon={Coins} title="No credits have moved">
                Grants, top-ups, purchases and rent are listed as they happen.
              </Empty>
            ) : (
              <table class="card ledger">
                <thead>
                  <tr>
                    <th>Time</th>
                    <th>Kind</th>
                    <th>For</th>
                    <th>Account, change and balance</th>
                  </tr>
                </thead>
                <tbody>
                  {transactions.map((transaction) => (
                    <Row key={transaction.id} transaction={transaction} />
                  ))}
                </tbody>
              </table>
            )}
            <Pager pagination={pagination} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Row({ transaction }: { transaction: Transaction }) {
  const { id, at, kind, subject, reference, top_up_id, lease_id, period, entries } = transaction;
  const purpose = [
    subject,
    reference,
    top_up_id && `of ${top_up_id}`,
    lease_id && `lease ${lease_id}, period ${(period ?? 0) + 1}`,
  ];
  return (
    <tr>
      <td class="dim">
        <time dateTime={at} title={at}>
          {moment(at)}
        </time>{" "}
        <code>{id}</code>
      </td>
      <td>
        <Badge colour={KIND_COLOURS[kind]}>{kind.replaceAll("_", " ")}</Badge>
      </td>
      <td class="prose">
        <div class="purpose">
          <span>{purpose.filter(Boolean).join(" · ")}</span>
          {kind === "top_up" && reference && <Refund topUp={reference} />}
        </div>
      </td>
      <td>
        <ul class="entries">
          {entries.map(({ account, amount, balance }, line) => (
            <li key={line}>
              <a href={linkTo("ledger", { account })}>{account}</a>
              <span class={amount > 0 ? "received" : undefined}>
                {amount > 0 && "+"}
                {whole(amount)}
              </span>
              <span class="dim">{whole(balance)}</span>
            </li>
          ))}
        </ul>
      </td>
    </tr>
  );
}
