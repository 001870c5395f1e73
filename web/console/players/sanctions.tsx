/** Kicking, muting and banning a player, and lifting the last two. */

import { Ban as BanIcon, DoorOpen, MessageSquare, MessageSquareOff, Undo2 } from "lucide-preact";
import type { Player } from "../data/types.ts";
import { Action } from "../ui/action.tsx";
import { TextField } from "../ui/fields.tsx";

function Reason() {
  return (
    <TextField label="Reason" name="reason" hint="Optional. The player sees it, and the log keeps it." />
  );
}

export function Kick({ player: { player_id: id, name, online } }: { player: Player }) {
  return (
    <Action
      icon={DoorOpen}
      label="Kick"
      title={`Kick ${name}?`}
      tone="danger"
      disabled={!online}
      run={async ({ api, answers, headers }) => {
        const body = { reason: answers.text("reason") || undefined };
        await api.POST("/api/admin/players/{id}/kick", { params: { path: { id } }, body, headers });
        return `Kicked ${name}.`;
      }}
    >
      <p>They are disconnected, and may join again at once.</p>
      <Reason />
    </Action>
  );
}

export function Mute({ player: { player_id: id, name, muted } }: { player: Player }) {
  const label = muted ? "Unmute" : "Mute";
  return (
    <Action
      icon={muted ? MessageSquare : MessageSquareOff}
      label={label}
      title={`${label} ${name}?`}
      run={async ({ api, headers }) => {
        const route = muted ? "/api/admin/players/{id}/unmute" : "/api/admin/players/{id}/mute";
        await api.POST(route, { params: { path: { id } }, headers });
        return `${label}d ${name}.`;
      }}
    >
      <p>{muted ? "They can chat again." : "They play on, but cannot chat until you unmute them."}</p>
    </Action>
  );
}

export function Ban({ player: { player_id: id, name, banned } }: { player: Player }) {
  const label = banned ? "Unban" : "Ban";
  return (
    <Action
      icon={banned ? Undo2 : BanIcon}
      label={label}
      title={`${label} ${name}?`}
      tone={banned ? undefined : "danger"}
      run={async ({ api, answers, headers }) => {
        const route = banned ? "/api/admin/players/{id}/unban" : "/api/admin/players/{id}/ban";
        const body = { reason: answers.text("reason") || undefined };
        await api.POST(route, { params: { path: { id } }, body, headers });
        return `${label}ned ${name}.`;
      }}
    >
      <p>
        {banned
          ? "They can log in and play again."
          : "They are disconnected, and this account cannot log in or join until you unban it."}
      </p>
      {!banned && <Reason />}
    </Action>
  );
}
