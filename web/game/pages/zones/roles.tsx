/** A zone's roles: the four built in, and its own. */

import { type Api, type Schemas, unwrap } from "@hexshard/sdk";
import { amended, changedFields } from "../ui/changes.ts";
import { Check, Field, type Filled, Group } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Load } from "../ui/loading.tsx";
import { Chip, Fold, Row, Section } from "../ui/parts.tsx";
import { may, type OfZone, type Permission, PERMISSIONS } from "../zone.ts";

type Role = Schemas["Role"];

export async function allRoles(api: Api, id: string): Promise<Role[]> {
  const all = [];
  for (let page = 1; ; page++) {
    const params = { path: { id }, query: { page, limit: 50 } };
    const { roles, pagination } = await unwrap(api.GET("/api/zones/{id}/roles", { params }));
    all.push(...roles);
    if (page >= pagination.pages) return all;
  }
}

const roleIn = (filled: Filled) => ({
  name: filled.text("name"),
  permissions: filled.all<Permission>("permission"),
});

export function RolesTab({ zone }: OfZone) {
  return (
    <>
      <Section title="Roles" hint="A member's roles add up. Nobody can grant a right that they lack.">
        <Load from={(api) => allRoles(api, zone.id)}>
          {(roles) => (
            <ul class="rows">
              {roles.map((role) => (
                <Row
                  key={role.id}
                  title={role.name}
                  chips={role.built_in && <Chip>built in</Chip>}
                  about={
                    role.permissions.map((permission) => PERMISSIONS[permission]).join(" · ") || "May enter"
                  }
                  more={!role.built_in && <Change zone={zone} role={role} />}
                />
              ))}
            </ul>
          )}
        </Load>
      </Section>
      <Section title="New role">
        <Form
          label="Create role"
          clears
          run={async ({ api, filled, headers }) => {
            await api.POST("/api/zones/{id}/roles", {
              params: { path: { id: zone.id } },
              body: roleIn(filled),
              headers,
            });
            return "The role is ready to give to members.";
          }}
        >
          <RoleFields zone={zone} />
        </Form>
      </Section>
    </>
  );
}

function RoleFields({ zone, role }: OfZone & { role?: Role }) {
  const offered = (Object.keys(PERMISSIONS) as Permission[]).filter(
    (one) => may(zone, one) || role?.permissions.includes(one),
  );
  return (
    <>
      <Field label="Role's name" name="name" defaultValue={role?.name} />
      <Group label="Rights">
        {offered.map((one) => (
          <Check
            key={one}
            label={PERMISSIONS[one]}
            name="permission"
            value={one}
            checked={role?.permissions.includes(one)}
          />
        ))}
      </Group>
    </>
  );
}

function Change({ zone, role }: OfZone & { role: Role }) {
  const params = { path: { id: zone.id, role: role.id } };
  return (
    <Fold title="Change">
      <Form
        label="Save"
        shows={role}
        run={async ({ api, before, filled, headers }) => {
          const body = changedFields(roleIn(before), roleIn(filled));
          if (body.permissions) {
            const current = (await allRoles(api, zone.id)).find(({ id }) => id === role.id);
            body.permissions = amended(
              current?.permissions ?? [],
              roleIn(before).permissions,
              body.permissions,
            );
          }
          await api.PATCH("/api/zones/{id}/roles/{role}", { params, body, headers });
          return "The role is saved.";
        }}
      >
        <RoleFields zone={zone} role={role} />
      </Form>
      <Form
        label="Remove"
        tone="danger"
        ask="Its members will lose these rights."
        run={async ({ api, headers }) => {
          await api.DELETE("/api/zones/{id}/roles/{role}", { params, headers });
          return "The role is removed.";
        }}
      />
    </Fold>
  );
}
