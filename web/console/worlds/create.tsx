/** The form that makes a world. */

import { unwrap } from "@hexshard/sdk";
import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { allGames, allWorlds } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import { Action, useIncomplete } from "../ui/action.tsx";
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
          game: answers.text("game"),
          ...shapeIn(answers),
          seed: answers.number("seed"),
          max_players: answers.number("max_players"),
          hosting: answers.text("hosting") === "external" ? ("external" as const) : ("nodes" as const),
          free_travel: answers.text("travel") === "free",
          portals_only: answers.text("entry") === "portals",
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

/** The default world's game is offered first. */
function GameField() {
  const { data: [games, worlds] = [[], []], error } = useLive(
    (api) => Promise.all([allGames(api), allWorlds(api)]),
    [],
  );
  const usual = worlds.find(({ is_default }) => is_default)?.game_id;
  useIncomplete(games.length === 0);
  return (
    <ChoiceField label="Game" name="game" hint={error}>
      {games
        .toSorted((a, b) => Number(b.id === usual) - Number(a.id === usual))
        .map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
    </ChoiceField>
  );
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
      <div class="field-row">
        <TextField label="Name" name="name" required />
        <GameField />
      </div>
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
        <ChoiceField label="Entry" name="entry">
          <option value="open">Open to all</option>
          <option value="portals">By portal only</option>
        </ChoiceField>
      </div>
      <ChoiceField label="Players may join" name="travel">
        <option value="own">Only their own hex</option>
        <option value="free">Any hex</option>
      </ChoiceField>
      <p class="dim">
        <b>{describeSize(shape)}.</b> Only the name, and who may join where, can be changed later.
      </p>
    </>
  );
}
