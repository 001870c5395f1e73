/** The hotbar at the foot of the screen, the name of what is in hand, and a sign of what has no slot. */

import { blockOfColour, cssColour, type Session } from "@hexshard/sdk";
import { render } from "preact";
import { byId } from "../dom.ts";
import { FIRST_PAINT, type Palette } from "../hud/palette.ts";
import { type Choice, isForHand } from "../hud/slots.ts";
import { followKeys } from "../input/keys.ts";
import { describe, Icon, isCounted, isSpent, SlotFace } from "./parts.tsx";

/** Goods, such as coins or ammunition, that have no slot are counted beside the hotbar, up to this many sorts. */
const MOST_GOODS = 3;

function Slots({ session, palette }: { session: Session; palette: Palette }) {
  const { slots, chosenSlot, shownSlots } = palette;
  return (
    <>
      {slots.slice(0, shownSlots).map((choice, slot) => (
        <button
          key={slot}
          class={choice && isSpent(choice) ? "slot spent" : "slot"}
          role="radio"
          title={choice?.name}
          aria-label={choice ? describe(choice) : `Empty slot ${slot + 1}`}
          aria-checked={slot === chosenSlot}
          onPointerDown={() => palette.choose(slot)}
          onClick={() => palette.choose(slot)}
        >
          <SlotFace game={session.game} choice={choice} slot={slot} />
        </button>
      ))}
    </>
  );
}

export function showHotbar(session: Session, palette: Palette): void {
  const mixer = byId<HTMLInputElement>("mixer");
  mixer.value = cssColour(FIRST_PAINT);
  mixer.addEventListener("input", () =>
    palette.chooseBlock(blockOfColour(parseInt(mixer.value.slice(1), 16))),
  );
  mixer.addEventListener("change", () => mixer.blur());

  function draw(): void {
    const { chosen, slots, offered } = palette;
    render(<Slots session={session} palette={palette} />, byId("palette"));
    byId("held-name").textContent = chosen.name + (isCounted(chosen) ? ` × ${chosen.count}` : "");
    const unslotted = offered.filter((choice) => choice.count > 0 && !slots.includes(choice));
    byId("unslotted").textContent = unslotted.length > 0 ? `+${unslotted.length}` : "";
    const goods = unslotted.filter((choice) => !isForHand(choice)).slice(0, MOST_GOODS);
    const line = (choice: Choice) => (
      <li key={choice.key}>
        <Icon game={session.game} choice={choice} /> {choice.name} × {choice.count}
      </li>
    );
    render(goods.map(line), byId("bag"));
    byId("bag").hidden = goods.length === 0;
  }

  palette.onChange(draw);
  followKeys(draw);
}
