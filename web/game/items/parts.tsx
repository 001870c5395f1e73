/** How an item is drawn on the hotbar and in the inventory. */

import type { Game } from "@hexshard/sdk";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Choice } from "../hud/slots.ts";
import { slotAction } from "../input/actions.ts";
import { keyName } from "../input/keys.ts";
import { emptyHandIcon, itemIcon } from "./icon.ts";

/** For a count on a slot. It never shows more than there is. */
export const COMPACT = new Intl.NumberFormat("en", {
  notation: "compact",
  roundingMode: "floor",
} as Intl.NumberFormatOptions);

/** One sword needs no number. */
export function isCounted({ block, item, count }: Choice): boolean {
  return block ? count < Infinity : item !== undefined && count !== 1;
}

/** For screen readers. */
export function describe(choice: Choice): string {
  return isCounted(choice) ? `${choice.name}, ${choice.count} in the bag` : choice.name;
}

export function isSpent({ block, item, count }: Choice): boolean {
  return (block ?? item) !== undefined && count === 0;
}

/** With no `id` it is the empty hand. */
export function ItemIcon({ game, id }: { game: Game; id: number | undefined }) {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    holder.current?.replaceChildren(id === undefined ? emptyHandIcon() : itemIcon(game, id));
  }, [game, id]);
  return <span class="icon-holder" ref={holder} />;
}

export function Icon({ game, choice }: { game: Game; choice: Choice }) {
  return <ItemIcon game={game} id={(choice.block ?? choice.item)?.id} />;
}

export function Count({ choice }: { choice: Choice }) {
  return isCounted(choice) ? <span class="count">{COMPACT.format(choice.count)}</span> : null;
}

export function SlotFace({ game, choice, slot }: { game: Game; choice: Choice | undefined; slot: number }) {
  return (
    <>
      <span class="key desk-only">{keyName(slotAction(slot))}</span>
      {choice && <Icon game={game} choice={choice} />}
      {choice && <Count choice={choice} />}
    </>
  );
}
