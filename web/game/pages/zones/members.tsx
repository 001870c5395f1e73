/** A zone's members with their roles, and its invites. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { findPlayer, meet } from "../people/names.ts";
import { Check, Field, Group } from "../ui/fields.tsx";
import { type Call, Form } from "../ui/form.tsx";
import { List, Load } from "../ui/loading.tsx";
import { Chip, Fold, Row, Section } from "../ui/parts.tsx";
import { Marked } from "./marked.tsx";
import { allRoles } from "./roles.tsx";
import { may, type OfZone, type Zone } from "../zone.ts";

interface WithRoles extends OfZone {
  roles: Schemas["Role"][];
}

export function MembersTab({ zone }: OfZone) {
  return (
    <>
      {may(zone, "manage_members") && (
        <Load from={(api) => allRoles(api, zone.id)}>{(roles) => <Members zone={zone} roles={roles} />}</Load>
      )}
      {may(zone, "invite") && (
        <Marked
          zone={zone}
          mark="invites"
          hint="An invite opens the zone to a player, unless it is for members only."
        />
      )}
    </>
  );
}

async function setRoles({ api, filled, headers }: Call, zone: Zone, player: string): Promise<string> {
  const call = { params: { path: { id: zone.id, player } }, body: { roles: filled.all("role") }, headers };
  return `${(await unwrap(api.PUT("/api/zones/{id}/members/{player}", call))).name}'s roles are saved.`;
}

function RoleChecks({ roles, held }: Pick<WithRoles, "roles"> & { held: string[] }) {
  return (
    <Group label="Roles">
      {roles.map(({ id, name }) => (
        <Check key={id} label={name} name="role" value={id} checked={held.includes(id)} />
      ))}
    </Group>
  );
}

function Members({ zone, roles }: WithRoles) {
  return (
    <Section title="Members" hint="A member may always enter, and has the rights of all their roles.">
      <List
        from={(api, page) =>
          unwrap(api.GET("/api/zones/{id}/members", { params: { path: { id: zone.id }, query: { page } } }))
        }
        items={({ players }) => meet(players)}
        empty="There are no members yet."
      >
        {(member) => <Member key={member.player_id} zone={zone} roles={roles} member={member} />}
      </List>
      <Form
        label="Add member"
        clears
        run={async (call) =>
          setRoles(call, zone, (await findPlayer(call.api, call.filled.text("name"))).player_id)
        }
      >
        <Field label="Player's name" name="name" maxLength={32} />
        <RoleChecks roles={roles} held={["builder"]} />
      </Form>
    </Section>
  );
}

function Member({ zone, roles, member }: WithRoles & { member: Schemas["ZonePlayer"] }) {
  const chips = roles
    .filter(({ id }) => member.roles.includes(id))
    .map(({ id, name }) => <Chip key={id}>{name}</Chip>);
  const more = (
    <Fold title="Change roles">
      <Form label="Save" run={(call) => setRoles(call, zone, member.player_id)}>
        <RoleChecks roles={roles} held={member.roles} />
      </Form>
    </Fold>
  );
  return (
    <Row title={member.name} chips={chips} more={more}>
      <Form
        label="Remove"
        ask="They will lose their roles here."
        run={async ({ api, headers }) => {
          await api.DELETE("/api/zones/{id}/members/{player}", {
            params: { path: { id: zone.id, player: member.player_id } },
            headers,
          });
          return `${member.name} is no longer a member.`;
        }}
      />
    </Row>
  );
}
