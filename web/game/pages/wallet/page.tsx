/** The player's credits, and what they pay for. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { usePages } from "../context.ts";
import { findPlayer, meetNeighbours, nameOf } from "../people/names.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { List, Load } from "../ui/loading.tsx";
import { Row, Tabs } from "../ui/parts.tsx";
import { credits, moment } from "../ui/words.ts";
import { Archives, Leases, Notices, Overdue } from "./leases.tsx";

export function WalletPage() {
  const { client, session } = usePages();
  const [tab, setTab] = useState("Statement");
  return (
    <Load
      from={(api) =>
        meetNeighbours(api, session.place.kind === "owned" ? session.place.zoneId : undefined).then(() =>
          client.me(),
        )
      }
    >
      {(me) => (
        <>
          <div>
            <p class="faint">Your balance</p>
            <h2>{credits(me.credits)}</h2>
          </div>
          <Overdue />
          <Tabs
            label="Wallet"
            names={["Statement", "Send", "Leases", "Notices", "Archives"]}
            current={tab}
            onPick={setTab}
          />
          {tab === "Statement" && <Statement />}
          {tab === "Send" && (me.guest ? <GuestNote /> : <Send />)}
          {tab === "Leases" && <Leases />}
          {tab === "Notices" && <Notices />}
          {tab === "Archives" && <Archives />}
        </>
      )}
    </Load>
  );
}

function describe({ kind, amount, counterparty, subject }: Schemas["StatementLine"]): string {
  const spent = subject ? `Spent on ${subject}` : "Spent in a game";
  const words: Record<typeof kind, string> = {
    starting_credits: "Starting credits",
    grant: "Grant",
    top_up: "Top-up",
    refund: "Top-up refunded",
    transfer: `${amount < 0 ? "Sent to" : "Received from"} ${nameOf(counterparty)}`,
    purchase: "Zone bought",
    rent: amount < 0 ? "Rent paid" : `Rent from ${nameOf(counterparty)}`,
    charge: spent,
    game_charge: spent,
    game_payment: subject ? `Earned for ${subject}` : "Earned in a game",
    sale: `${amount < 0 ? "Bought" : "Sold"} ${subject ?? "items"} ${amount < 0 ? "from" : "to"} ${nameOf(counterparty)}`,
    forfeit: "Forfeited",
  };
  return words[kind];
}

function Statement() {
  return (
    <List
      from={(api, page) => unwrap(api.GET("/api/me/statement", { params: { query: { page } } }))}
      items={({ lines }) => lines}
      empty="No credits have come or gone yet."
    >
      {(line) => (
        <Row
          key={line.id}
          title={describe(line)}
          about={[moment(line.at), line.reference, `balance ${line.balance.toLocaleString("en")}`]
            .filter(Boolean)
            .join(" · ")}
        >
          <span class={line.amount > 0 ? "amount gain" : "amount"}>
            {line.amount > 0 ? "+" : "−"}
            {Math.abs(line.amount).toLocaleString("en")}
          </span>
        </Row>
      )}
    </List>
  );
}

function GuestNote() {
  const { go } = usePages();
  return (
    <p>
      A guest cannot send credits.{" "}
      <button type="button" class="link" onClick={() => go({ page: "account" })}>
        Set a password first.
      </button>
    </p>
  );
}

function Send() {
  return (
    <Form
      label="Send credits"
      once="send credits"
      clears
      ask={(filled) =>
        `Send ${credits(filled.number("amount"))} to ${filled.text("name")}? You cannot take them back.`
      }
      run={async ({ api, filled, headers }) => {
        const [to, amount] = [await findPlayer(api, filled.text("name")), filled.number("amount")];
        await api.POST("/api/credits/transfer", { body: { to: to.player_id, amount }, headers });
        return `You sent ${credits(amount)} to ${to.name}.`;
      }}
    >
      <Field label="To (a player's name)" name="name" maxLength={32} />
      <Field label="Amount" name="amount" type="number" min={1} max={Number.MAX_SAFE_INTEGER} />
    </Form>
  );
}
