/** Turns the messages that change nothing in a session into its events. */

import type { Emit } from "../emitter.js";
import type { Game } from "../game/game.js";
import type { ServerMessage } from "../wire/server.js";
import { toMetres } from "../world/space.js";
import type { SessionEvents } from "./types.js";

/** A sound or a burst that is newer than the session's copy of the game is left out. */
export function announce(message: ServerMessage, game: Game, emit: Emit<SessionEvents>): void {
  switch (message.kind) {
    case "chat": {
      const { entity, name, text, whisper, channel } = message;
      return emit("chat", { entity, name, text, whisper, channel });
    }
    case "notice":
      emit("notice", message.text);
      return emit("announcement", { text: message.text, channel: message.channel });
    case "gameEvent":
      return emit("gameEvent", JSON.parse(message.json));
    case "swing":
      return emit("swing", { attacker: message.attacker, target: message.target, damage: message.damage });
    case "used":
      return emit("used", { entity: message.entity, item: message.item, ends: message.ends.map(toMetres) });
    case "hurt":
      return emit("hurt", { victim: message.victim, by: message.by, damage: message.damage });
    case "impact":
      return emit("impact", {
        id: message.id,
        kind: message.projectileKind,
        position: toMetres(message.position),
      });
    case "digging":
      return emit("digging", { entity: message.entity, cell: message.cell, leftMs: message.leftMs });
    case "cracked":
      return emit("cracked", { cell: message.cell, leftPercent: message.leftPercent });
    case "sound": {
      const type = game.presentation.sounds.get(message.name);
      return type && emit("sound", { type, position: message.position && toMetres(message.position) });
    }
    case "particles": {
      const type = game.presentation.particles.get(message.name);
      return type && emit("particles", { type, position: toMetres(message.position) });
    }
    case "animate":
      return emit("animate", { entity: message.entity, name: message.name });
  }
}
