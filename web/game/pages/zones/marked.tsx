/** A zone's lists of invited, banned and muted players, which all work alike. */

import { unwrap } from "@hexshard/sdk";
import { findPlayer, meet } from "../people/names.ts";
import { Field } from "../ui/fields.tsx";
import { type Call, Form } from "../ui/form.tsx";
import { List } from "../ui/loading.tsx";
import { Row, Section } from "../ui/parts.tsx";
import type { OfZone, Zone } from "../zone.ts";

const MARKS = {
  invites: { title: "Invites", put: "Invite", lift: "Take back", state: "invited" },
  bans: { title: "Bans", put: "Ban", lift: "Lift ban", state: "banned" },
  mutes: { title: "Mutes", put: "Mute", lift: "Unmute", state: "muted" },
};
type Mark = keyof typeof MARKS;

export async function putMark({ api, filled, headers }: Call, zone: Zone, mark: Mark, player: string) {
  const call = { params: { path: { id: zone.id, player } }, headers };
  const { name } = await unwrap(
    mark === "bans"
      ? api.PUT("/api/zones/{id}/bans/{player}", {
          ...call,
          body: { reason: filled.text("reason") || undefined },
        })
      : api.PUT(`/api/zones/{id}/${mark}/{player}`, call),
  );
  return `${name} is ${MARKS[mark].state}.`;
}

export async function liftMark({ api, headers }: Call, zone: Zone, mark: Mark, player: string) {
  const { name } = await unwrap(
    api.DELETE(`/api/zones/{id}/${mark}/{player}`, { params: { path: { id: zone.id, player } }, headers }),
  );
  return `${name} is no longer ${MARKS[mark].state}.`;
}

export function Marked({ zone, mark, hint }: OfZone & { mark: Mark; hint?: string }) {
  const { title, put, lift, state } = MARKS[mark];
  return (
    <Section title={title} hint={hint}>
      <List
        from={(api, page) =>
          unwrap(api.GET(`/api/zones/{id}/${mark}`, { params: { path: { id: zone.id }, query: { page } } }))
        }
        items={({ players }) => meet(players)}
        empty={`Nobody is ${state}.`}
      >
        {({ player_id, name, ban_reason }) => (
          <Row key={player_id} title={name} about={ban_reason}>
            <Form label={lift} run={(call) => liftMark(call, zone, mark, player_id)} />
          </Row>
        )}
      </List>
      <Form
        label={put}
        tone={mark === "invites" ? "main" : "danger"}
        clears
        run={async (call) =>
          putMark(call, zone, mark, (await findPlayer(call.api, call.filled.text("name"))).player_id)
        }
      >
        <Field label="Player's name" name="name" maxLength={32} />
        {mark === "bans" && <Field label="Reason (they see it)" name="reason" required={false} />}
      </Form>
    </Section>
  );
}
