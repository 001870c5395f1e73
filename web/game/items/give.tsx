/** Hands an item to a player nearby. */

import type { Entity, Session } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import { ignoreDoubleClick, ignoreHeldEnter } from "../../common/presses.ts";
import { explainFailure } from "../explain.ts";
import { useChanges } from "../hud/screen.tsx";
import type { Choice } from "../hud/slots.ts";

const REFRESH_MS = 500;

export interface Outcome {
  isGiven: boolean;
  text: string;
}

interface Props {
  session: Session;
  choice: Choice;
  report(outcome: Outcome | undefined): void;
}

function playersInReach({ entities, player, place }: Session): Entity[] {
  const isInReach = (entity: Entity) => {
    const [there, here] = [entity.pose().position, player.position];
    return Math.hypot(there.x - here.x, there.y - here.y, there.z - here.z) <= place.buildReach;
  };
  const near = [...entities.values()].filter((entity) => entity.isPlayer && isInReach(entity));
  return near.sort((a, b) => a.name.localeCompare(b.name));
}

export function GiveForm({ session, choice, report }: Props) {
  useChanges((changed) => {
    const timer = setInterval(changed, REFRESH_MS);
    return () => clearInterval(timer);
  });
  const near = playersInReach(session);
  // Whoever is shown stays the taker, so that a gift never goes to another who has walked up.
  const [taker, setTaker] = useState<Entity | undefined>(near.at(0));
  const [count, setCount] = useState("1");
  const [isSending, setSending] = useState(false);
  const type = choice.block ?? choice.item;
  if (!taker && near.length > 0) setTaker(near[0]);
  if (!taker || !type) return <p class="faint">To give it away, stand near a player.</p>;
  const isNear = near.some(({ id }) => id === taker.id);

  const give = async (event: Event) => {
    event.preventDefault();
    setSending(true);
    report(undefined);
    try {
      if (choice.unique === undefined) await session.give(taker.id, type.id, Number(count));
      else await session.giveUnique(taker.id, choice.unique);
      const gift = choice.unique === undefined ? `${Number(count)} ${choice.name}` : choice.name;
      report({ isGiven: true, text: `You gave ${gift} to ${taker.name}.` });
    } catch (error) {
      report({ isGiven: false, text: explainFailure(error) });
    }
    setSending(false);
  };

  return (
    <form class="give" onSubmit={(event) => void give(event)} onKeyDown={ignoreHeldEnter}>
      <label class="taker">
        <span>Give to</span>
        <select
          value={taker.id}
          onChange={({ currentTarget }) =>
            setTaker(near.find(({ id }) => id === Number(currentTarget.value)) ?? taker)
          }
        >
          {!isNear && <option value={taker.id}>{taker.name} (too far)</option>}
          {near.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {choice.unique === undefined && (
        <label>
          <span>How many</span>
          <input
            type="number"
            required
            min={1}
            max={choice.carried}
            value={count}
            onInput={({ currentTarget }) => setCount(currentTarget.value)}
          />
        </label>
      )}
      <button class="plain" disabled={isSending || !isNear} onClick={ignoreDoubleClick}>
        Give
      </button>
    </form>
  );
}
