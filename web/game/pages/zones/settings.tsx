/** A zone's settings, and the ways for its owner to part with it. */

import { travelHome } from "../../address.ts";
import { usePages } from "../context.ts";
import { findPlayer } from "../people/names.ts";
import { changedFields } from "../ui/changes.ts";
import { Cell, Check, Choice, Field, type Filled, Group } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Section } from "../ui/parts.tsx";
import { type OfZone, VISIBILITIES, type Zone } from "../zone.ts";

const detailsIn = (filled: Filled) => ({
  name: filled.text("name"),
  description: filled.text("description"),
  visibility: filled.text<Zone["visibility"]>("visibility"),
  max_players: filled.number("players"),
  everyone_builds: filled.has("builds"),
});

const playIn = (filled: Filled) => ({
  pvp: filled.has("pvp"),
  flight: filled.has("flight"),
  spawn: filled.triple("spawn"),
});

export function SettingsTab({ zone }: OfZone) {
  return (
    <>
      <Form
        label="Save"
        shows={[
          zone.name,
          zone.description,
          zone.visibility,
          zone.max_players,
          zone.everyone_builds,
          zone.settings,
        ]}
        run={async ({ api, before, filled, headers }) => {
          const body = {
            ...changedFields(detailsIn(before), detailsIn(filled)),
            settings: changedFields(playIn(before), playIn(filled)),
          };
          await api.PATCH("/api/zones/{id}", { params: { path: { id: zone.id } }, body, headers });
          return "The settings are saved.";
        }}
      >
        <Field label="Name" name="name" defaultValue={zone.name} minLength={2} maxLength={64} />
        <Field label="Description" name="description" defaultValue={zone.description} required={false} />
        <Choice
          label="Who may enter"
          name="visibility"
          options={Object.entries(VISIBILITIES)}
          chosen={zone.visibility}
        />
        <Field
          label="Players in each instance"
          name="players"
          type="number"
          min={1}
          defaultValue={zone.max_players}
        />
        <Cell label="Spawn" name="spawn" at={zone.settings.spawn} size={zone.size} />
        <Group label="Everyone may">
          <Check label="Fly" name="flight" checked={zone.settings.flight} />
          <Check label="Fight" name="pvp" checked={zone.settings.pvp} />
          <Check label="Build" name="builds" checked={zone.everyone_builds} />
        </Group>
      </Form>
      {zone.access.is_owner && <Parting zone={zone} />}
    </>
  );
}

function Parting({ zone }: OfZone) {
  const { go, session } = usePages();
  const params = { path: { id: zone.id } };
  return (
    <>
      <Section
        title="Give it away"
        hint="The new owner gets the zone, its blocks and its leases. You keep no rights there."
      >
        <Form
          label="Transfer"
          tone="danger"
          ask={(filled) => `Give this zone to ${filled.text("name")} for good?`}
          run={async ({ api, filled, headers }) => {
            const { player_id, name } = await findPlayer(api, filled.text("name"));
            await api.POST("/api/zones/{id}/transfer", { params, body: { player_id }, headers });
            go({ page: "zones" });
            return `${zone.name} now belongs to ${name}.`;
          }}
        >
          <Field label="New owner's name" name="name" maxLength={32} />
        </Form>
      </Section>
      <Section
        title="Archive it"
        hint="It closes for good and nothing is refunded. Export your build first. No lease may be running."
      >
        <Form
          label="Archive"
          tone="danger"
          ask="Close this zone for good? Everyone inside is put out, you first."
          run={async ({ api, headers }) => {
            // Or its owner would be put out with the rest.
            if (session.place.zoneId === zone.id) await travelHome((to) => session.travel(to));
            await api.DELETE("/api/zones/{id}", { params, headers });
            go({ page: "zones" });
            return `${zone.name} is archived.`;
          }}
        />
      </Section>
    </>
  );
}
