/** Giving credits, and taking a top-up back. */

import { type Api, HexshardError, unwrap } from "@hexshard/sdk";
import { Gift, ShoppingCart, Undo2 } from "lucide-preact";
import { Action } from "../ui/action.tsx";
import { type Answers, NumberField, TextField } from "../ui/fields.tsx";
import { counted } from "../ui/format.ts";

const AMOUNTS = { min: 1, max: Number.MAX_SAFE_INTEGER };

/** `player` is the id that is filled in. */
interface PayeeProps {
  player?: string;
}

export function GrantCredits({ player }: PayeeProps) {
  return (
    <Action
      icon={Gift}
      label="Grant"
      title="Grant credits"
      run={async ({ api, answers, headers }) => {
        const { name, ...body } = await payee(api, answers);
        await api.POST("/api/admin/credits/grant", { body, headers });
        return `Granted ${counted(body.amount, "credit")} to ${name}.`;
      }}
    >
      <p>They come from the mint, and cannot be taken back.</p>
      <PayeeFields player={player} />
    </Action>
  );
}

export function TopUp({ player }: PayeeProps) {
  return (
    <Action
      icon={ShoppingCart}
      label="Top up"
      title="Record a shop’s sale"
      run={async ({ api, answers, headers }) => {
        const { name, ...sale } = await payee(api, answers);
        const body = { ...sale, reference: answers.text("reference") };
        const { id } = await unwrap(api.POST("/api/admin/credits/top-up", { body, headers }));
        return `The sale of ${counted(sale.amount, "credit")} to ${name} is transaction ${id}.`;
      }}
    >
      <PayeeFields player={player} />
      <TextField
        label="Reference"
        name="reference"
        hint="The shop’s name for the sale. It counts once"
        required
      />
    </Action>
  );
}

export function Refund({ topUp }: { topUp: string }) {
  return (
    <Action
      icon={Undo2}
      label="Refund"
      title={`Refund ${topUp}?`}
      tone="danger"
      run={async ({ api, answers, headers }) => {
        const body = {
          top_up: topUp,
          amount: answers.optionalNumber("amount"),
          reference: answers.text("reference"),
        };
        const { id, entries } = await unwrap(api.POST("/api/admin/credits/refund", { body, headers }));
        return `The refund of ${counted(-entries[0].amount, "credit")} is transaction ${id}.`;
      }}
    >
      <p>The player must still have the credits. Paying their money back is up to the shop.</p>
      <NumberField label="Amount" name="amount" hint="Empty: all that is left of the top-up" {...AMOUNTS} />
      <TextField
        label="Reference"
        name="reference"
        hint="The shop’s name for the refund. It counts once"
        required
      />
    </Action>
  );
}

function PayeeFields({ player }: PayeeProps) {
  return (
    <div class="field-row">
      <TextField label="Player" name="player" hint="Id, or whole name" initial={player} required />
      <NumberField label="Amount" name="amount" hint="Credits" required {...AMOUNTS} />
    </div>
  );
}

/** An id comes first, so that a player cannot take another's credits by having it as their name. */
async function payee(api: Api, answers: Answers) {
  const id = answers.text("player");
  const { player_id, name } = await unwrap(
    api.GET("/api/admin/players/{id}", { params: { path: { id } } }),
  ).catch((error: unknown) => {
    if (!(error instanceof HexshardError && error.code === "not_found")) throw error;
    return named(api, id);
  });
  return { player_id, name, amount: answers.number("amount") };
}

async function named(api: Api, search: string) {
  const { players } = await unwrap(
    api.GET("/api/admin/players", { params: { query: { search, limit: 50 } } }),
  );
  const player = players.find(({ name }) => name.toLowerCase() === search.toLowerCase());
  if (!player)
    throw new HexshardError({ code: "not_found", message: `no player has the id or name ${search}` }, 404);
  return player;
}
