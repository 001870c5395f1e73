/** A grid of items: to look at, to select from, or to move to another inventory. */

import type { Game } from "@hexshard/sdk";
import { useRef, useState } from "preact/hooks";
import { ignoreHeldEnter } from "../../common/presses.ts";
import { COMPACT } from "../items/parts.tsx";
import { Caption } from "./controls.tsx";
import { Icon } from "./display.tsx";
import { moveFocus, tabStop } from "./focus.ts";
import { readNumber } from "./numbers.ts";
import { type Stack, stacksOf } from "./stacks.ts";
import type { Props } from "./panel.ts";

const SHARES = { all: "Move all", half: "Move half", one: "Move one", some: "Move some…" };

/** How much of a stack a pick moves. `typed` counts for "some". */
interface Amount {
  share: keyof typeof SHARES;
  typed: string;
}

/** Undefined if what was typed is no count. */
function countOf({ share, typed }: Amount, { count }: Stack): number | undefined {
  if (share !== "some") return { all: count, half: Math.ceil(count / 2), one: 1 }[share];
  const wanted = readNumber(typed, { isWhole: true, min: 1 });
  return wanted && Math.min(wanted, count);
}

export function Items({ panel, widget }: Props<"items">) {
  const { name, to, action } = widget;
  const [key, label] = [panel.keyOf(widget), widget.label || "Items"];
  const stacks = stacksOf(panel.session, widget);
  const use = to !== undefined ? "move" : name !== undefined ? "select" : "look";
  const [amount, setAmount] = useState<Amount>({ share: "all", typed: "10" });
  const [focused, setFocused] = useState(0);
  const lastPicked = useRef<string | undefined>(undefined);
  // Items that have data share a name, which is all that the game is told.
  const named = stacks.filter((stack) => name !== undefined && stack.name === panel.inputs.get(name));
  const selected = named.find((stack) => stack.key === lastPicked.current) ?? named.at(0);

  function pick(stack: Stack, event?: MouseEvent): void {
    // The first click of a double click moved a stack away, and another has taken its slot.
    if (use === "move" && event && event.detail > 1 && stack.key !== lastPicked.current) return;
    lastPicked.current = stack.key;
    if (use === "select") return void panel.pick(widget, stack.name);
    const count = event?.shiftKey || event?.button === 2 ? 1 : countOf(amount, stack);
    if (count) panel.move(widget, stack, count);
    else panel.feedback.mistaken?.("Type how many to move, as a whole number.");
  }

  function onKeyDown(event: KeyboardEvent): void {
    ignoreHeldEnter(event);
    const index = moveFocus(event);
    if (index !== undefined && use === "select" && action === undefined) pick(stacks[index]);
  }

  // Slots have no keys, so the focus stays in place when a stack goes.
  const slots = stacks.map((stack, index) => {
    const face = <Face game={panel.session.game} stack={stack} />;
    const shared = {
      class: "w-slot",
      title: [stack.label, stack.description].filter(Boolean).join("\n"),
      "aria-label": stack.unique === undefined ? `${stack.label}, ${stack.count}` : stack.label,
    };
    if (use === "look") {
      return (
        <div role="listitem" {...shared}>
          {face}
        </div>
      );
    }
    return (
      <button
        type="button"
        role={use === "select" ? "option" : undefined}
        aria-selected={use === "select" ? stack === selected : undefined}
        aria-busy={panel.isPending(widget, stack.key)}
        onFocus={() => setFocused(index)}
        onClick={(event) => pick(stack, event)}
        onMouseDown={(event) => event.button === 2 && use === "move" && pick(stack, event)}
        onContextMenu={(event) => event.preventDefault()}
        {...shared}
        {...tabStop(key, index === Math.min(focused, stacks.length - 1))}
      >
        {face}
      </button>
    );
  });

  return (
    <div class="w-items" role="group" aria-label={label}>
      {(widget.label || use === "move") && (
        <div class="w-heading">
          <Caption text={widget.label} />
          {use === "move" && <AmountPicker id={key} amount={amount} onChange={setAmount} />}
        </div>
      )}
      {stacks.length > 0 ? (
        <div
          class="w-slots"
          role={({ move: "toolbar", select: "listbox", look: "list" } as const)[use]}
          aria-label={label}
          onKeyDown={onKeyDown}
        >
          {slots}
        </div>
      ) : (
        <p class="w-empty" tabIndex={-1} data-control={key}>
          Empty
        </p>
      )}
    </div>
  );
}

function Face({ game, stack }: { game: Game; stack: Stack }) {
  const { item, label, count, unique } = stack;
  return (
    <>
      <Icon game={game} item={item} />
      <span class="w-name" dir="auto">
        {label}
      </span>
      <b class="w-count">{unique !== undefined ? "✦" : count < 10_000 ? count : COMPACT.format(count)}</b>
    </>
  );
}

function AmountPicker({ id, amount, onChange }: { id: string; amount: Amount; onChange(to: Amount): void }) {
  return (
    <span class="w-amount">
      <select
        aria-label="Amount to move"
        title="Shift or the right button moves one"
        data-control={`${id} share`}
        value={amount.share}
        onChange={({ currentTarget }) =>
          onChange({ ...amount, share: currentTarget.value as Amount["share"] })
        }
      >
        {Object.entries(SHARES).map(([share, text]) => (
          <option value={share}>{text}</option>
        ))}
      </select>
      {amount.share === "some" && (
        <input
          type="text"
          inputMode="numeric"
          autocomplete="off"
          aria-label="How many"
          data-control={`${id} count`}
          value={amount.typed}
          onInput={({ currentTarget }) => onChange({ ...amount, typed: currentTarget.value })}
        />
      )}
    </span>
  );
}
