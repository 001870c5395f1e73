/** Rolling back a player's edits: a count first, then the rollback, and a list from which one can be undone. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { findPlayer } from "../people/names.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { List } from "../ui/loading.tsx";
import { Chip, Row, Section } from "../ui/parts.tsx";
import { counted, moment } from "../ui/words.ts";
import type { OfZone } from "../zone.ts";

interface Preview {
  player: Schemas["Person"];
  minutes: number;
  counts: Schemas["RolledBack"];
}

function overLimit(count: number): string {
  return count > 0 ? ` ${count} more would pass the block limit.` : "";
}

export function Rollbacks({ zone }: OfZone) {
  const [preview, setPreview] = useState<Preview>();
  const path = { id: zone.id };
  return (
    <>
      <Section title="Roll back a player" hint="A block that someone else has changed since stays as it is.">
        <div onInput={() => setPreview(undefined)}>
          <Form
            label="Preview"
            run={async ({ api, filled }) => {
              setPreview(undefined);
              const minutes = filled.number("minutes");
              const player = await findPlayer(api, filled.text("name"));
              const params = { path, query: { player_id: player.player_id, minutes } };
              const counts = await unwrap(api.GET("/api/zones/{id}/rollback", { params }));
              setPreview({ player, minutes, counts });
              return undefined;
            }}
          >
            <Field label="Player's name" name="name" maxLength={32} />
            <Field label="Minutes back" name="minutes" type="number" min={1} defaultValue={60} />
          </Form>
        </div>
        {preview && <Previewed zone={zone} preview={preview} onDone={() => setPreview(undefined)} />}
      </Section>
      <Section title="Rollbacks" hint="Each can be undone for 30 days.">
        <List
          from={(api, page) =>
            unwrap(api.GET("/api/zones/{id}/rollbacks", { params: { path, query: { page } } }))
          }
          items={({ rollbacks }) => rollbacks}
          empty="Nobody has been rolled back."
        >
          {(rollback) => <PastRollback key={rollback.id} zone={zone} rollback={rollback} />}
        </List>
      </Section>
    </>
  );
}

function Previewed({ zone, preview, onDone }: OfZone & { preview: Preview; onDone(): void }) {
  const { player, minutes, counts } = preview;
  const about =
    `${counted(counts.changed, "cell")} from the last ${counted(minutes, "minute")} would be put back.` +
    overLimit(counts.over_limit) +
    (counts.log_begins_at ? ` The zone's log goes back only to ${moment(counts.log_begins_at)}.` : "");
  return (
    <div role="status">
      <ul class="rows">
        <Row title={player.name} about={about}>
          {counts.changed > 0 && (
            <Form
              label="Roll back"
              tone="danger"
              run={async ({ api, headers }) => {
                const body = { player_id: player.player_id, minutes };
                const { changed, over_limit } = await unwrap(
                  api.POST("/api/zones/{id}/rollback", { params: { path: { id: zone.id } }, body, headers }),
                );
                onDone();
                return `${counted(changed, "cell")} put back.${overLimit(over_limit)}`;
              }}
            />
          )}
        </Row>
      </ul>
    </div>
  );
}

function PastRollback({ zone, rollback }: OfZone & { rollback: Schemas["PastRollback"] }) {
  const { id, at, player, changed, can_undo } = rollback;
  return (
    <Row
      title={player.name || "A deleted account"}
      chips={!can_undo && <Chip>undone</Chip>}
      about={`${counted(changed, "cell")} · ${moment(at)}`}
    >
      {can_undo && (
        <Form
          label="Undo"
          ask="Their edits come back, except where someone has built since."
          run={async ({ api, headers }) => {
            const params = { path: { id: zone.id, rollback: id } };
            const { changed, changed_since, over_limit } = await unwrap(
              api.POST("/api/zones/{id}/rollbacks/{rollback}/undo", { params, headers }),
            );
            const spared = changed_since > 0 ? ` ${changed_since} had changed since, and stayed.` : "";
            return `${counted(changed, "cell")} brought back.${spared}${overLimit(over_limit)}`;
          }}
        />
      )}
    </Row>
  );
}
