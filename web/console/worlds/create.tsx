/** The form that makes a world. */

import { unwrap } from "@hexshard/sdk";
import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { Action } from "../ui/action.tsx";
import { Answers, ChoiceField, NumberField, TextField } from "../ui/fields.tsx";
import { describeSize } from "./size.ts";

const USUAL_SHAPE = { rings: 3, hex_radius: 256 };

export function CreateWorld() {
  return (
    <Action
      icon={Plus}
      label="Create world"
      title="Create a world"
      tone="primary"
      once="create world"
      run={async ({ api, answers, headers }) => {
        const body = {
          name: answers.text("name"),
          ...shapeIn(answers),
          seed: answers.number("seed"),
          max_players: answers.number("max_players"),
          hosting: answers.text("hosting") === "external" ? ("external" as const) : ("nodes" as const),
          free_travel: answers.text("travel") === "free",
        };
        const world = await unwrap(api.POST("/api/admin/worlds", { body, headers }));
        return `Created ${world.name}.`;
      }}
    >
      <WorldFields />
    </Action>
  );
}

function shapeIn(answers: Answers) {
  return { rings: answers.number("rings"), hex_radius: answers.number("hex_radius") };
}

function WorldFields() {
  const [seed] = useState(() => Math.floor(Math.random() * 1_000_000));
  const [shape, setShape] = useState(USUAL_SHAPE);

  function onReshape({ target }: Event) {
    if (target instanceof HTMLInputElement && target.form && target.validity.valid) {
      setShape(shapeIn(new Answers(target.form)));
    }
  }

  return (
    <>
      <TextField label="Name" name="name" required />
      <div class="field-row" onInput={onReshape}>
        <NumberField
          label="Rings"
          name="rings"
          hint="Around the middle hex"
          initial={USUAL_SHAPE.rings}
          min={0}
          required
        />
        <NumberField
          label="Hex radius"
          name="hex_radius"
          hint="Metres, centre to corner"
          initial={USUAL_SHAPE.hex_radius}
          min={32}
          required
        />
      </div>
      <div class="field-row">
        <NumberField label="Players per hex" name="max_players" initial={100} min={1} required />
        <NumberField
          label="Terrain seed"
          name="seed"
          initial={seed}
          min={0}
          max={Number.MAX_SAFE_INTEGER}
          required
        />
      </div>
      <div class="field-row">
        <ChoiceField label="Hosted by" name="hosting">
          <option value="nodes">Nodes</option>
          <option value="external">Outside servers</option>
        </ChoiceField>
        <ChoiceField label="Players may join" name="travel">
          <option value="own">Only their own hex</option>
          <option value="free">Any hex</option>
        </ChoiceField>
      </div>
      <p class="dim">
        <b>{describeSize(shape)}.</b> Only who may join where can be changed later, and a world cannot be
        removed.
      </p>
    </>
  );
}
