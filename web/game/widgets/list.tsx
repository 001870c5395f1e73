/** A list of rows, of which one is selected. */

import { useState } from "preact/hooks";
import { ignoreHeldEnter } from "../../common/presses.ts";
import { Caption } from "./controls.tsx";
import { Icon } from "./display.tsx";
import { moveFocus, tabStop } from "./focus.ts";
import type { Props } from "./panel.ts";

export function List({ panel, widget }: Props<"list">) {
  const { name, label, options, action } = widget;
  const selected = panel.inputs.get(name);
  const [focused, setFocused] = useState<string | undefined>(undefined);
  const stop = [focused, selected]
    .map((wanted) => options.find(({ value }) => value === wanted))
    .find(Boolean);

  function pick(index: number): void {
    if (!options[index].disabled) void panel.pick(widget, options[index].value);
  }

  function onKeyDown(event: KeyboardEvent): void {
    ignoreHeldEnter(event);
    const index = moveFocus(event);
    // A pick that is sent may cost something, so it takes Enter or Space.
    if (index !== undefined && action === undefined) pick(index);
  }

  return (
    <div class="w-list">
      <Caption text={label} />
      <div
        role="listbox"
        aria-label={label || name}
        aria-busy={panel.isPending(widget)}
        onKeyDown={onKeyDown}
      >
        {options.map((option, index) => (
          <button
            key={option.value}
            type="button"
            role="option"
            aria-selected={option.value === selected}
            aria-disabled={option.disabled}
            onFocus={() => setFocused(option.value)}
            onClick={() => pick(index)}
            {...tabStop(panel.keyOf(widget), option === (stop ?? options[0]))}
          >
            <Icon game={panel.session.game} image={option.image} item={option.item} />
            <span class="w-option" dir="auto">
              {option.text}
            </span>
            {option.detail && <small dir="auto">{option.detail}</small>}
          </button>
        ))}
      </div>
      {options.length === 0 && <p class="w-empty">Nothing here</p>}
    </div>
  );
}
