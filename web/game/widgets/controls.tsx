/** Buttons, fields, checkboxes and drop-downs. */

import { ignoreHeldEnter } from "../../common/presses.ts";
import { Icon } from "./display.tsx";
import type { Props } from "./panel.ts";

export function Button({ panel, widget }: Props<"button">) {
  const { text, action, image, item, disabled, primary } = widget;
  // With the `disabled` attribute, a button that sells out under the player's finger would lose the focus.
  return (
    <button
      type="button"
      class={primary ? "w-button w-primary" : "w-button"}
      data-control={panel.keyOf(widget)}
      aria-disabled={disabled}
      aria-busy={panel.isPending(widget)}
      aria-label={text ? undefined : action}
      onKeyDown={ignoreHeldEnter}
      onClick={() => disabled || void panel.answer(widget, action)}
    >
      <Icon game={panel.session.game} image={image} item={item} />
      {text && <span dir="auto">{text}</span>}
    </button>
  );
}

export function Caption({ text, id }: { text: string | undefined; id?: string }) {
  return text ? (
    <span class="w-caption" id={id} dir="auto">
      {text}
    </span>
  ) : null;
}

export function Field({ panel, widget }: Props<"field">) {
  const { name, label, input, placeholder, max_length, min, action } = widget;
  const key = panel.keyOf(widget);
  // Phones' number pads have no minus sign.
  const hasPad = input !== "text" && min !== undefined && min >= 0;
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.repeat || event.isComposing || action === undefined) return;
    event.preventDefault();
    void panel.answer(widget, action);
  };
  return (
    <label class="w-field">
      <Caption text={label} />
      <input
        type="text"
        dir="auto"
        autocomplete="off"
        inputMode={hasPad ? (input === "integer" ? "numeric" : "decimal") : undefined}
        enterkeyhint={action === undefined ? undefined : "send"}
        maxLength={input === "text" ? max_length : undefined}
        placeholder={placeholder}
        data-control={key}
        aria-label={label ? undefined : (placeholder ?? name)}
        aria-invalid={panel.invalidKey === key}
        value={String(panel.inputs.get(name) ?? "")}
        onInput={({ currentTarget }) => panel.enter(widget, currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </label>
  );
}

export function Checkbox({ panel, widget }: Props<"checkbox">) {
  return (
    <label class="w-checkbox">
      <input
        type="checkbox"
        data-control={panel.keyOf(widget)}
        checked={panel.inputs.get(widget.name) === true}
        onChange={({ currentTarget }) => void panel.pick(widget, currentTarget.checked)}
      />
      <span dir="auto">{widget.label}</span>
    </label>
  );
}

export function Choice({ panel, widget }: Props<"choice">) {
  const { name, label, options } = widget;
  const picked = options.findIndex(({ value }) => value === panel.inputs.get(name));
  // By index, since any text may be an option's value, the empty one too.
  return (
    <label class="w-field">
      <Caption text={label} />
      <select
        data-control={panel.keyOf(widget)}
        aria-label={label || name}
        value={String(picked)}
        onChange={({ currentTarget }) => void panel.pick(widget, options[Number(currentTarget.value)].value)}
      >
        {picked < 0 && (
          <option value="-1" disabled>
            Choose…
          </option>
        )}
        {options.map(({ text }, index) => (
          <option value={String(index)} dir="auto">
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
