/** Buying a zone. */

import { type Schemas, unwrap } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { usePages } from "../context.ts";
import { Choice, Field, Group } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Load } from "../ui/loading.tsx";
import { counted, credits, dimensions } from "../ui/words.ts";
import { VISIBILITIES, type Zone } from "../zone.ts";

/** A spot drawn from a square this wide is very likely free. */
const MAP_SIDE = 1000;

export function BuyPage() {
  const { client, session } = usePages();
  const { id: game, name } = session.game;
  const params = { query: { game } };
  return (
    <Load
      from={(api) => Promise.all([unwrap(api.GET("/api/tiers", { params })), client.me()])}
      inputs={[game]}
    >
      {([{ tiers }, me]) => (
        <>
          <div>
            <h2>Buy a zone</h2>
            <p class="faint">
              A space of your own in <bdi>{name}</bdi>, to build in and to let out. You have{" "}
              {credits(me.credits)}.
            </p>
          </div>
          <Purchase key={game} game={game} tiers={tiers} />
        </>
      )}
    </Load>
  );
}

function Purchase({ game, tiers }: { game: string; tiers: Schemas["Tier"][] }) {
  const { go } = usePages();
  const [[x, y]] = useState(() => [0, 0].map(() => Math.round((Math.random() - 0.5) * MAP_SIDE)));
  const priceOf = (tier: string) => credits(tiers.find(({ name }) => name === tier)?.price ?? 0);
  return (
    <Form
      label="Buy"
      once="buy zone"
      ask={(filled) => `Pay ${priceOf(filled.text("tier"))} for this ${filled.text("tier")}?`}
      run={async ({ api, filled, headers }) => {
        const body = {
          game,
          name: filled.text("name"),
          size_tier: filled.text("tier"),
          coord_x: filled.number("x"),
          coord_y: filled.number("y"),
          visibility: filled.text<Zone["visibility"]>("visibility"),
          description: filled.text("description"),
        };
        const { id, name } = await unwrap(api.POST("/api/zones", { body, headers }));
        go({ page: "zone", id });
        return `${name} is yours.`;
      }}
    >
      <Group label="Size">
        {tiers.map(({ name, size, price, block_limit }, n) => (
          <label key={name} class="tier">
            <input type="radio" name="tier" value={name} defaultChecked={n === 0} required />
            <strong>{name}</strong>
            <span>{dimensions(size)}</span>
            <span>{counted(block_limit, "block")}</span>
            <b class="gain">{credits(price)}</b>
          </label>
        ))}
      </Group>
      <Field label="Name" name="name" minLength={2} maxLength={64} />
      <Choice label="Who may enter" name="visibility" options={Object.entries(VISIBILITIES)} />
      <Field label="Description (optional)" name="description" required={false} />
      <div class="pair">
        <Field label="Map x" name="x" type="number" defaultValue={x} />
        <Field label="Map y" name="y" type="number" defaultValue={y} />
      </div>
    </Form>
  );
}
