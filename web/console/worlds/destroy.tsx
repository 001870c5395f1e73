/** Resetting and deleting a world. Each says what will go, and has the operator type the world's name. */

import type { Schemas } from "@hexshard/sdk";
import { RotateCcw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { World } from "../data/types.ts";
import { Action, useIncomplete } from "../ui/action.tsx";
import { ChecksField, TextField } from "../ui/fields.tsx";
import { counted } from "../ui/format.ts";
import { describeExodus } from "./exodus.ts";

type Part = Schemas["WorldPart"];

interface Props {
  world: World;
  /** How many are in it now. */
  players: number;
}

function partsOf({ own_inventories, game }: World): [Part, string, string][] {
  const held = own_inventories
    ? "Every player's bag, state and place in this world"
    : `Every player's place here, and the bag and state in ${game} of those who last played it here`;
  return [
    ["blocks", "Blocks", "All that was built, dug or imported"],
    ["things", "Things", "Every thing with its cargo, and shipments on their way"],
    ["values", "Values", "What scripts keep for the world and its hexes, with marks and timers"],
    ["players", "Players", held],
    ["scores", "Scores", "Every leaderboard"],
  ];
}

export function Reset({ world, players }: Props) {
  const { id, name, status } = world;
  return (
    <Action
      icon={RotateCcw}
      label="Reset"
      title={`Reset ${name}?`}
      tone="danger"
      once={`reset world ${id}`}
      disabled={status === "resetting" || status === "deleting"}
      run={async ({ api, answers, headers }) => {
        const parts = answers.all<Part>("parts");
        const body = parts.length === partsOf(world).length ? {} : { parts };
        await api.POST("/api/admin/worlds/{id}/reset", { params: { path: { id } }, body, headers });
        return `${name} has been reset.`;
      }}
    >
      <ResetFields world={world} players={players} />
    </Action>
  );
}

function ResetFields({ world, players }: Props) {
  const options = partsOf(world);
  const [parts, setParts] = useState(options.map(([part]) => part));
  return (
    <>
      <ChecksField
        label="These go for good"
        name="parts"
        options={options}
        checked={parts}
        onChange={setParts}
      />
      <p class="dim">
        Accounts and credits stay. It has {counted(players, "player")} now. Its players wait, and then play
        on.
      </p>
      <NameCheck name={world.name} isIncomplete={parts.length === 0} />
    </>
  );
}

export function Delete({
  world: { id, name, game, own_inventories },
  players,
  refuge,
}: Props & { refuge: string | undefined }) {
  return (
    <Action
      icon={Trash2}
      label="Delete"
      title={`Delete ${name}?`}
      tone="danger"
      run={async ({ api, headers }) => {
        await api.DELETE("/api/admin/worlds/{id}", { params: { path: { id } }, headers });
        return `${name} has been deleted.`;
      }}
    >
      <p>
        The world goes for good, with its blocks, things, values and leaderboards
        {own_inventories
          ? ", and every player's bag and state in it."
          : `. Players keep their bags in ${game}.`}
      </p>
      <p class="dim">Accounts and credits stay. {describeExodus(players, refuge)}</p>
      <NameCheck name={name} />
    </Action>
  );
}

function NameCheck({ name, isIncomplete = false }: { name: string; isIncomplete?: boolean }) {
  const [typed, setTyped] = useState("");
  useIncomplete(isIncomplete || typed.trim() !== name);
  return (
    <TextField
      label="Type the world's name to confirm"
      name="confirmation"
      placeholder={name}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
    />
  );
}
