/** Mail that zones have set aside, with the two things that an operator can do about it. */

import { type Game, type Schemas, unwrap } from "@hexshard/sdk";
import { RotateCw, Undo2 } from "lucide-preact";
import { Action } from "../ui/action.tsx";
import { whole } from "../ui/format.ts";
import { Moment } from "../ui/table.tsx";

type Letter = Schemas["DeadLetter"];

/** `games` has those of the letters, by id. */
export function DeadLetters({
  list,
  games,
}: {
  list: Schemas["DeadLetterList"];
  games: ReadonlyMap<string, Game>;
}) {
  const { letters, pagination } = list;
  if (letters.length === 0) return null;
  return (
    <section class="letters" aria-label="Dead letters">
      <h2>Dead letters</h2>
      <p class="dim">
        Mail that the rules could not take. It keeps its items, and is tried again when the game is next
        published.
        {pagination.total > letters.length &&
          ` These are the oldest ${whole(letters.length)} of ${whole(pagination.total)}.`}
      </p>
      <table class="card folding">
        <thead>
          <tr>
            <th>Set aside</th>
            <th>Letter</th>
            <th>Why</th>
            <th>Remedy</th>
          </tr>
        </thead>
        <tbody>
          {letters.map((letter) => (
            <Row key={letter.id} letter={letter} game={games.get(letter.game_id ?? "")} />
          ))}
        </tbody>
      </table>
    </section>
  );
}

function describe({ mail, zone_id }: Letter, game: Game | undefined): string {
  if ("ruling" in mail) return `The result of “${mail.ruling.key}”, for ${zone_id}`;
  if ("eviction" in mail) return `An eviction, for ${zone_id}`;
  if (!("shipment" in mail)) return `An outside server's mail, for ${zone_id}`;
  const nameOf = (id: string) => game?.item(Number(id))?.name ?? `of item ${id}`;
  const items = Object.entries(mail.shipment.items).map(([id, count]) => `${whole(count)} ${nameOf(id)}`);
  return `A shipment from ${mail.shipment.from} to ${zone_id}, with ${items.join(", ") || "no items"}`;
}

function Row({ letter, game }: { letter: Letter; game: Game | undefined }) {
  const { id, at, reason, zone_id, mail } = letter;
  const [what, params] = [describe(letter, game), { path: { id } }];
  return (
    <tr>
      <td class="dim">
        <Moment at={at} />
      </td>
      <td class="prose">{what}</td>
      <td class="prose">
        <span class="fault">{reason}</span>
      </td>
      <td>
        <div class="remedies">
          <Action
            icon={RotateCw}
            label="Retry"
            title="Retry this letter?"
            run={async ({ api, headers }) => {
              await unwrap(api.POST("/api/admin/game/dead-letters/{id}/retry", { params, headers }));
              return `The letter is back in the mail to ${zone_id}.`;
            }}
          >
            <p>{what}. If the rules still cannot take it, it comes back here.</p>
          </Action>
          {"shipment" in mail && (
            <Action
              icon={Undo2}
              label="Return"
              title="Return this shipment?"
              run={async ({ api, headers }) => {
                await unwrap(api.POST("/api/admin/game/dead-letters/{id}/return", { params, headers }));
                return `The shipment is on its way back to ${mail.shipment.from}.`;
              }}
            >
              <p>{what}. Its sender gets it, marked as returned.</p>
            </Action>
          )}
        </div>
      </td>
    </tr>
  );
}
