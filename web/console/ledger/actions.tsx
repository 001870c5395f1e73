/** Giving credits, and taking a top-up back. */

import { unwrap } from "@hexshard/sdk";
import { Gift, ShoppingCart, Undo2 } from "lucide-preact";
import { Action } from "../ui/action.tsx";
import { NumberField, TextField } from "../ui/fields.tsx";
import { counted } from "../ui/format.ts";
import { PayeeField, payeeIn } from "./payee.tsx";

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
      once="grant credits"
      run={async ({ api, answers, headers }) => {
        const { player_id, name } = payeeIn(answers);
        const body = { player_id, amount: answers.number("amount") };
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
      once="top up"
      run={async ({ api, answers, headers }) => {
        const { player_id, name } = payeeIn(answers);
        const body = { player_id, amount: answers.number("amount"), reference: answers.text("reference") };
        const { id } = await unwrap(api.POST("/api/admin/credits/top-up", { body, headers }));
        return `The sale of ${counted(body.amount, "credit")} to ${name} is transaction ${id}.`;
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
      once={`refund ${topUp}`}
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
    <>
      <PayeeField initial={player} />
      <NumberField label="Amount" name="amount" hint="Credits" required {...AMOUNTS} />
    </>
  );
}
