/** The field that names who gets credits. It shows whom the text means before anything can be sent. */

import { type Api, HexshardError, unwrap } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { useLive } from "../data/live.ts";
import type { Player } from "../data/types.ts";
import { Standing } from "../players/standing.tsx";
import { useIncomplete } from "../ui/action.tsx";
import { type Answers, TextField } from "../ui/fields.tsx";
import { Problem } from "../ui/states.tsx";

type Payee = Pick<Player, "player_id" | "name">;

export function payeeIn(answers: Answers): Payee {
  return JSON.parse(answers.text("payee"));
}

/** `initial` is a player's id. */
export function PayeeField({ initial }: { initial?: string }) {
  const [text, setText] = useState(initial ?? "");
  const { data, error } = useLive(async (api) => ({ text, players: await meantBy(api, text) }), [text]);
  const players = data?.text === text ? data.players : undefined;
  useIncomplete(!players?.length);

  return (
    <>
      <div onInput={({ target }) => setText((target as HTMLInputElement).value.trim())}>
        <TextField label="Player" name="player" hint="Id, or whole name" initial={initial} required />
      </div>
      <div class="payees" role="radiogroup" aria-label="Who is meant" aria-live="polite">
        {text && !players && (error ? <Problem>{error}</Problem> : <p class="dim">Looking…</p>)}
        {text && players?.length === 0 && <p class="dim">No player has the id or name {text}.</p>}
        {players && players.length > 1 && <p>That is one player’s id and another’s name. Who is meant?</p>}
        {players?.map((player) => {
          const { player_id, name } = player;
          return (
            <label key={`${text} ${player_id}`}>
              <input
                type="radio"
                name="payee"
                value={JSON.stringify({ player_id, name })}
                defaultChecked={players.length === 1 || player_id === initial}
                required
              />
              <span>
                <bdi>{name}</bdi> <span class="dim">(id {player_id})</span>
              </span>
              <Standing player={player} />
            </label>
          );
        })}
      </div>
    </>
  );
}

/** The player who has this id, and the one who has this name. */
async function meantBy(api: Api, text: string): Promise<Player[]> {
  if (text === "") return [];
  const fold = (name: string) => name.normalize("NFKC").toLowerCase();
  const query = { search: text, limit: 50 };
  const { players, pagination } = await unwrap(api.GET("/api/admin/players", { params: { query } }));
  const named = players.find(({ name }) => fold(name) === fold(text));
  let byId = players.find(({ player_id }) => player_id === text);
  if (pagination.pages > 1) byId ??= await withId(api, text);
  return [...new Set([byId, named])].filter((player) => player !== undefined);
}

async function withId(api: Api, id: string): Promise<Player | undefined> {
  try {
    return await unwrap(api.GET("/api/admin/players/{id}", { params: { path: { id } } }));
  } catch (error) {
    if (error instanceof HexshardError && error.code === "not_found") return undefined;
    throw error;
  }
}
