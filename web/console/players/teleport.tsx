/** Moving a player to the middle of a hex, or to a point. */

import { HexGrid, unwrap } from "@hexshard/sdk";
import { MapPin } from "lucide-preact";
import { useState } from "preact/hooks";
import { allWorlds } from "../data/lists.ts";
import { useLive } from "../data/live.ts";
import type { Player, World } from "../data/types.ts";
import { Action } from "../ui/action.tsx";
import { type Answers, ChoiceField, NumberField } from "../ui/fields.tsx";
import { Segments } from "../ui/parts.tsx";

/** `worldId` is the player's own world, which is offered first. */
export function Teleport({ player, worldId }: { player: Player; worldId?: string }) {
  const { player_id: id, name } = player;
  const worlds = useLive(allWorlds, []).data ?? [];
  const offered = worlds.toSorted((a, b) => Number(b.id === worldId) - Number(a.id === worldId));
  return (
    <Action
      icon={MapPin}
      label="Teleport"
      title={`Teleport ${name}`}
      disabled={worlds.length === 0}
      run={async ({ api, answers, headers }) => {
        const world = worlds.find((world) => world.id === answers.text("world")) ?? offered[0];
        const body = { world_id: world.id, ...target(answers, world) };
        const { online } = await unwrap(
          api.POST("/api/admin/players/{id}/teleport", { params: { path: { id } }, body, headers }),
        );
        return online ? `Teleported ${name}.` : `${name} will be teleported when they next join.`;
      }}
    >
      {!player.online && <p>They are offline, and move when they next join.</p>}
      <ChoiceField label="World" name="world">
        {offered.map((world) => (
          <option key={world.id} value={world.id}>
            {world.name}
          </option>
        ))}
      </ChoiceField>
      <TargetFields />
    </Action>
  );
}

function TargetFields() {
  const [exact, setExact] = useState(false);
  return (
    <>
      <Segments
        label="Destination"
        options={[
          [false, "To a hex’s centre"],
          [true, "To a point"],
        ]}
        value={exact}
        onChange={setExact}
      />
      {exact ? (
        <div key="point" class="field-row">
          <NumberField label="x" name="x" hint="Metres" step="any" required />
          <NumberField label="z" name="z" hint="Metres" step="any" required />
          <NumberField label="Height" name="y" hint="Empty: the surface" step="any" />
        </div>
      ) : (
        <div key="hex" class="field-row">
          <NumberField label="q" name="q" initial={0} required />
          <NumberField label="r" name="r" initial={0} required />
        </div>
      )}
    </>
  );
}

function target(answers: Answers, world: World): { x: number; z: number; y?: number } {
  const q = answers.optionalNumber("q");
  if (q === undefined)
    return { x: answers.number("x"), z: answers.number("z"), y: answers.optionalNumber("y") };
  const { x, z } = new HexGrid(world.hex_radius).centre({ q, r: answers.number("r") });
  return { x, z };
}
