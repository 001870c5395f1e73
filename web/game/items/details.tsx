/** What the inventory says of the selected item, and what can be done with it. */

import type { Session } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import type { Palette } from "../hud/palette.ts";
import { type Choice, isOnOffer } from "../hud/slots.ts";
import { labelOf } from "../kinds.ts";
import { GiveForm, type Outcome } from "./give.tsx";
import { Icon } from "./parts.tsx";

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

export const kilograms = (weight: number) => `${NUMBER.format(weight)} kg`;

interface Props {
  session: Session;
  palette: Palette;
  choice: Choice | undefined;
  close(): void;
}

function Facts({ session: { game }, choice }: { session: Session; choice: Choice }) {
  const type = choice.block ?? choice.item;
  if (!type) return null;
  const { carried, count, unique } = choice;
  const { description } = game.presentation.item(type.name);
  const facts = [
    unique !== undefined && choice.name !== labelOf(game, type) && labelOf(game, type),
    count === Infinity && "Free to build with here",
    unique === undefined && (count < Infinity || carried > 0) && `${NUMBER.format(carried)} in the bag`,
    type.stack !== undefined && `at most ${NUMBER.format(type.stack)}`,
    type.weight > 0 && `${kilograms(type.weight)}${unique === undefined ? " each" : ""}`,
  ];
  return (
    <>
      <p class="faint">{facts.filter(Boolean).join(" · ")}</p>
      {description && <p>{description}</p>}
    </>
  );
}

export function ItemDetails({ session, palette, choice, close }: Props) {
  // It is kept here, since a gift may take the whole item away, and its form with it.
  const [outcome, setOutcome] = useState<Outcome>();

  function hold(taken: Choice): void {
    palette.take(taken);
    close();
  }

  return (
    <section class="item-details" aria-label="Selected item">
      {choice && (
        <>
          <h3>
            <Icon game={session.game} choice={choice} />
            <bdi>{choice.name}</bdi>
          </h3>
          <Facts session={session} choice={choice} />
          <div class="buttons">
            {isOnOffer(choice) && (
              <button class="main" onClick={() => hold(choice)}>
                Hold
              </button>
            )}
            {palette.slots.includes(choice) && (
              <button class="plain" onClick={() => palette.remove(choice)}>
                Take off the hotbar
              </button>
            )}
          </div>
          {choice.carried > 0 && (
            <GiveForm key={choice.key} session={session} choice={choice} report={setOutcome} />
          )}
        </>
      )}
      {outcome && (
        <p
          class={outcome.isGiven ? "gain" : "problem"}
          role="status"
          ref={(line) => line?.scrollIntoView({ block: "nearest" })}
        >
          {outcome.text}
        </p>
      )}
    </section>
  );
}
