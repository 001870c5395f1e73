/** A zone's members with their roles, and its invites. */

import { type Api, type Schemas, unwrap } from "@hexshard/sdk";
import { findPlayer, meet } from "../people/names.ts";
import { amended } from "../ui/changes.ts";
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

/** Their roles at this moment, or undefined if they are no member. */
async function rolesOf(api: Api, zone: Zone, player: string): Promise<string[] | undefined> {
  for (let page = 1; ; page++) {
    const params = { path: { id: zone.id }, query: { page, limit: 50 } };
    const { players, pagination } = await unwrap(api.GET("/api/zones/{id}/members", { params }));
    const member = players.find(({ player_id }) => player_id === player);
    if (member || page >= pagination.pages) return member?.roles;
  }
}

function putRoles({ api, headers }: Call, zone: Zone, player: string, roles: string[]) {
  const params = { path: { id: zone.id, player } };
  return api.PUT("/api/zones/{id}/members/{player}", { params, body: { roles }, headers });
}

async function addMember(call: Call, zone: Zone): Promise<string> {
  const { player_id, name } = await findPlayer(call.api, call.filled.text("name"));
  if (await rolesOf(call.api, zone, player_id)) {
    return `${name} is a member already, and keeps their roles. Change those in the list.`;
  }
  await putRoles(call, zone, player_id, call.filled.all("role"));
  return `${name} is now a member.`;
}

async function changeRoles(call: Call, zone: Zone, { player_id, name }: Schemas["Person"]): Promise<string> {
  const held = await rolesOf(call.api, zone, player_id);
  if (!held) throw new Error(`${name} is no longer a member`);
  await putRoles(call, zone, player_id, amended(held, call.before.all("role"), call.filled.all("role")));
  return `${name}'s roles are saved.`;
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
      <Form label="Add member" clears run={(call) => addMember(call, zone)}>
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
      <Form label="Save" shows={member.roles} run={(call) => changeRoles(call, zone, member)}>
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
