/** The changes to a world that lose nothing. */

import { type Api, type Schemas, unwrap } from "@hexshard/sdk";
import { DoorOpen, Lock, LockOpen, Pencil, Route, Star } from "lucide-preact";
import type { World } from "../data/types.ts";
import { Action } from "../ui/action.tsx";
import { TextField } from "../ui/fields.tsx";
import { describeExodus } from "./exodus.ts";

interface Call {
  api: Api;
  headers: Record<string, string>;
}

function change({ api, headers }: Call, id: string, body: Schemas["WorldChange"]): Promise<World> {
  return unwrap(api.PATCH("/api/admin/worlds/{id}", { params: { path: { id } }, body, headers }));
}

export function Rename({ world: { id, name } }: { world: World }) {
  return (
    <Action
      icon={Pencil}
      label="Rename"
      title={`Rename ${name}`}
      run={async (call) =>
        `${name} is now ${(await change(call, id, { name: call.answers.text("name") })).name}.`
      }
    >
      <TextField
        label="Name"
        name="name"
        initial={name}
        required
        hint="A script that finds this world by its name needs the new one."
      />
    </Action>
  );
}

export function MakeDefault({ world: { id, name } }: { world: World }) {
  return (
    <Action
      icon={Star}
      label="Make default"
      title={`Make ${name} the default world?`}
      run={(call) => change(call, id, { is_default: true }).then(() => `${name} is the default world.`)}
    >
      <p>New players start there, and the players of a world that closes go there. Nobody is moved now.</p>
    </Action>
  );
}

export function Close({
  world: { id, name },
  players,
  refuge,
}: {
  world: World;
  players: number;
  refuge: string | undefined;
}) {
  return (
    <Action
      icon={Lock}
      label="Close"
      title={`Close ${name}?`}
      run={(call) => change(call, id, { closed: true }).then(() => `${name} is closed.`)}
    >
      <p>
        Nobody can join it. {describeExodus(players, refuge)}
        All that is in it is kept, and you can reopen it.
      </p>
    </Action>
  );
}

export function Reopen({ world: { id, name } }: { world: World }) {
  return (
    <Action
      icon={LockOpen}
      label="Reopen"
      title={`Reopen ${name}?`}
      run={(call) => change(call, id, { closed: false }).then(() => `${name} is open.`)}
    >
      <p>Players can join it again, and find it as it was.</p>
    </Action>
  );
}

export function ChangeEntry({ world: { id, name, portals_only } }: { world: World }) {
  return (
    <Action
      icon={DoorOpen}
      label={portals_only ? "Admit anyone" : "Admit by portal only"}
      title={portals_only ? `Admit anyone to ${name}?` : `Admit players to ${name} by portal only?`}
      run={async (call) => {
        await change(call, id, { portals_only: !portals_only });
        return `${name} admits ${portals_only ? "anyone" : "by portal only"} now.`;
      }}
    >
      <p>
        A world that admits by portal only takes those whom a script or an operator sends, and those who were
        last there. Use it where entry has a price or a condition.
      </p>
    </Action>
  );
}

export function ChangeTravel({ world: { id, name, free_travel } }: { world: World }) {
  return (
    <Action
      icon={Route}
      label={free_travel ? "End free travel" : "Allow free travel"}
      title={`${free_travel ? "End" : "Allow"} free travel in ${name}?`}
      run={async (call) => {
        await change(call, id, { free_travel: !free_travel });
        return `${name} has ${free_travel ? "no " : ""}free travel now.`;
      }}
    >
      <p>
        With free travel, a player can join any hex with all that they carry, unless the game refuses, and can
        see every hex's blocks.
      </p>
    </Action>
  );
}
