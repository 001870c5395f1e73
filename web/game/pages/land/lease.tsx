/** A running lease, as its tenant or the zone's side deals with it. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { usePages } from "../context.ts";
import { findPlayer, nameOf } from "../people/names.ts";
import { Field } from "../ui/fields.tsx";
import { type Call, Form } from "../ui/form.tsx";
import { Fold, Row } from "../ui/parts.tsx";
import { credits, moment } from "../ui/words.ts";

type Lease = Schemas["Lease"];

export const PERIODS = { daily: "a day", weekly: "a week", monthly: "a month" };

export function priceOf({ rent, period }: Pick<Lease, "rent" | "period">): string {
  return `${credits(rent)} ${PERIODS[period]}`;
}

export function describeLease(lease: Lease): string {
  const state = lease.grace_until
    ? `${credits(lease.owed)} owed, eviction from ${moment(lease.grace_until)}`
    : `paid until ${moment(lease.paid_until)}, and then it ${lease.auto_renew ? "renews" : "ends"}`;
  return `${priceOf(lease)} · ${state}`;
}

function change({ api, headers }: Call, lease: Lease, body: Schemas["LeaseChange"]) {
  return api.PATCH("/api/sub-zones/{id}/lease", {
    params: { path: { id: lease.sub_zone_id } },
    body,
    headers,
  });
}

/** The API replaces the list whole, and another tab may have changed it since this one loaded. */
async function changeBuilders(call: Call, lease: Lease, amend: (builders: string[]) => string[]) {
  const params = { path: { id: lease.sub_zone_id } };
  const current = await unwrap(call.api.GET("/api/sub-zones/{id}", { params }));
  await change(call, lease, { builders: [...new Set(amend(current.lease?.builders ?? []))].sort() });
}

export function LeaseDeeds({ lease }: { lease: Lease }) {
  const isTenant = lease.tenant_id === usePages().playerId;
  const renews = isTenant ? lease.tenant_renews : lease.owner_renews;
  return (
    <>
      {isTenant && lease.owed > 0 && (
        <Form
          label={`Pay ${credits(lease.owed)}`}
          tone="main"
          run={async ({ api, headers }) => {
            await api.POST("/api/sub-zones/{id}/lease/pay", {
              params: { path: { id: lease.sub_zone_id } },
              headers,
            });
            return "The rent is paid.";
          }}
        />
      )}
      <Form
        label={renews ? "Stop renewing" : "Renew again"}
        run={async (call) => {
          await change(call, lease, { auto_renew: !renews });
          return renews
            ? "The lease will end with its paid period."
            : "It renews while both sides want it to.";
        }}
      />
    </>
  );
}

export function Builders({ lease }: { lease: Lease }) {
  return (
    <Fold title={`Who else may build (${lease.builders.length})`}>
      <ul class="rows">
        {lease.builders.map((builder) => (
          <Row key={builder} title={nameOf(builder)}>
            <Form
              label="Remove"
              run={async (call) => {
                await changeBuilders(call, lease, (builders) =>
                  builders.filter((other) => other !== builder),
                );
                return "They may no longer build there.";
              }}
            />
          </Row>
        ))}
      </ul>
      <Form
        label="Let them build"
        clears
        run={async (call) => {
          const { player_id, name } = await findPlayer(call.api, call.filled.text("name"));
          await changeBuilders(call, lease, (builders) => [...builders, player_id]);
          return `${name} may build there.`;
        }}
      >
        <Field label="Player's name" name="name" maxLength={32} />
      </Form>
    </Fold>
  );
}
