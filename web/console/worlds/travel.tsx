/** Turning a world's free travel on or off. */

import { unwrap } from "@hexshard/sdk";
import { Route } from "lucide-preact";
import type { World } from "../data/types.ts";
import { Action } from "../ui/action.tsx";

export function ChangeTravel({ world: { id, name, free_travel } }: { world: World }) {
  const body = { free_travel: !free_travel };
  return (
    <Action
      icon={Route}
      label={free_travel ? "End free travel" : "Allow free travel"}
      title={`${free_travel ? "End" : "Allow"} free travel in ${name}?`}
      run={async ({ api, headers }) => {
        await unwrap(api.PATCH("/api/admin/worlds/{id}", { params: { path: { id } }, body, headers }));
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
