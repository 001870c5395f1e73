/** The inventory screen: every item, and the hotbar to arrange them on. */

import type { Session } from "@hexshard/sdk";
import { useState } from "preact/hooks";
import type { Palette } from "../hud/palette.ts";
import { useChanges } from "../hud/screen.tsx";
import type { Choice } from "../hud/slots.ts";
import { inputOfKey, slotOf } from "../input/actions.ts";
import { bindings } from "../input/keys.ts";
import { moveFocus } from "../widgets/focus.ts";
import { ItemDetails, kilograms } from "./details.tsx";
import { Count, describe, Icon, isSpent, SlotFace } from "./parts.tsx";

/** With more sorts of item than this there is a search field. */
const SEARCH_FROM = 24;

interface Props {
  session: Session;
  palette: Palette;
  close(): void;
}

function Load({ session: { game, inventory } }: { session: Session }) {
  const weights = [...inventory].map(([id, count]) => (game.item(id)?.weight ?? 0) * count);
  const [weight, limit] = [weights.reduce((sum, one) => sum + one, 0), game.carryLimit];
  if (limit === undefined) return weight > 0 ? <p class="load">{kilograms(weight)}</p> : null;
  return (
    <p class="load">
      <span
        class={weight >= 0.9 * limit ? "gauge full" : "gauge"}
        style={{ "--share": Math.min(weight / limit, 1) }}
      />
      {kilograms(weight)} of {kilograms(limit)}
    </p>
  );
}

export function Inventory({ session, palette, close }: Props) {
  useChanges((changed) => palette.onChange(changed));
  const [selectedKey, select] = useState(palette.chosen.key);
  /** The selected item has been picked up, and goes into the slot that is pressed next. */
  const [isMoving, setMoving] = useState(false);
  const [search, setSearch] = useState("");
  const { game } = session;
  const { offered, slots } = palette;
  const listed = offered.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const selected = [...offered, ...slots].find((choice) => choice?.key === selectedKey);
  const inTabOrder = listed.find((choice) => choice === selected) ?? listed.at(0);

  function pickUp(choice: Choice): void {
    select(choice.key);
    setMoving(true);
  }

  function put(choice: Choice | undefined, slot: number): void {
    if (choice) palette.put(choice, slot);
    setMoving(false);
  }

  /** What an item in the list and one in a slot both answer to. */
  const handlers = (choice: Choice | undefined, press: () => void) => ({
    draggable: choice !== undefined,
    onClick: press,
    onDragStart(event: DragEvent) {
      event.dataTransfer?.setData("application/x-hexshard-item", "");
      if (choice) pickUp(choice);
    },
    onDragEnd: () => setMoving(false),
    onKeyDown(event: KeyboardEvent) {
      const slot = bindings.actionsOn(inputOfKey(event)).map(slotOf).at(0);
      if (event.key === "Enter" || event.key === " ") press();
      else if (choice && (event.key === "Delete" || event.key === "Backspace")) palette.remove(choice);
      else if (slot !== undefined) put(choice, slot);
      else return void moveFocus(event, { takesLetters: false });
      event.preventDefault();
    },
  });

  const dropZone = (drop: () => void) => ({
    onDragOver: (event: DragEvent) => event.preventDefault(),
    onDrop(event: DragEvent) {
      event.preventDefault();
      if (isMoving) drop();
    },
  });

  return (
    <div class="inventory">
      <div class="stock" {...dropZone(() => selected && palette.remove(selected))}>
        <Load session={session} />
        {(offered.length > SEARCH_FROM || search) && (
          <input
            type="search"
            aria-label="Search"
            placeholder="Search"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
        <ul class="tiles" role="listbox" aria-label="Items">
          {listed.map((choice) => (
            <li
              key={choice.key}
              class="tile"
              role="option"
              aria-label={describe(choice)}
              aria-selected={choice === selected}
              tabIndex={choice === inTabOrder ? 0 : -1}
              onFocus={() => select(choice.key)}
              {...handlers(choice, () => pickUp(choice))}
            >
              <Icon game={game} choice={choice} />
              <Count choice={choice} />
              <bdi>{choice.name}</bdi>
            </li>
          ))}
        </ul>
        {listed.length === 0 && <p class="faint">You have nothing of that name.</p>}
      </div>
      <ItemDetails session={session} palette={palette} choice={selected} close={close} />
      <footer>
        <p class="faint" role="status">
          {isMoving && selected
            ? `Pick a slot for ${selected.name}.`
            : "Pick an item, then a slot of the hotbar."}
        </p>
        <div class={isMoving ? "slots taking" : "slots"} role="group" aria-label="Slots">
          {slots.map((choice, slot) => (
            <div
              key={slot}
              class={choice && isSpent(choice) ? "slot spent" : "slot"}
              role="button"
              tabIndex={0}
              aria-label={`Slot ${slot + 1}: ${choice?.name ?? "empty"}`}
              aria-pressed={choice !== undefined && choice === selected}
              {...handlers(choice, () =>
                isMoving && selected ? put(selected, slot) : choice && pickUp(choice),
              )}
              {...dropZone(() => put(selected, slot))}
            >
              <SlotFace game={game} choice={choice} slot={slot} />
            </div>
          ))}
        </div>
      </footer>
    </div>
  );
}
