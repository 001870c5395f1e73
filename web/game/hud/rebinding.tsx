/** The screen on which keys and mouse buttons are bound to actions. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Action, type Input, inputOfKey } from "../input/actions.ts";
import { bindings, followKeys, inputName } from "../input/keys.ts";
import { GROUPS } from "./help.tsx";
import { useChanges } from "./screen.tsx";

const MOST_INPUTS = 3;
/** With one of these down, other keys are the browser's shortcuts. */
const MODIFIER = /^(Control|Alt|Meta|OS)/;

/** The binding that is being changed. With no `old` input, one is being added. */
interface Change {
  action: Action;
  old?: Input;
}

interface ListenerProps {
  change: Change;
  bind(input: Input): void;
  remove(input: Input): void;
  cancel(): void;
}

/** Waits for the next key, or for a mouse button or the wheel on its pad. */
function Listener({ change: { old }, bind, remove, cancel }: ListenerProps) {
  const pad = useRef<HTMLDivElement>(null);
  const [refused, setRefused] = useState(false);
  useLayoutEffect(() => {
    pad.current?.focus();
    pad.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.code === "Tab") return;
    event.preventDefault();
    if (event.repeat || !event.code) return;
    if (event.code === "Escape") cancel();
    else if (MODIFIER.test(event.code)) setRefused(true);
    else bind(inputOfKey(event));
  }

  function take(event: Event, input: Input): void {
    event.preventDefault();
    bind(input);
  }

  return (
    <div class="listener">
      <div
        ref={pad}
        class="pad"
        role="application"
        tabIndex={0}
        onKeyDown={onKeyDown}
        onMouseDown={(event) => event.preventDefault()}
        onMouseUp={(event) => event.detail < 2 && take(event, `Mouse${event.button}`)}
        onWheel={(event) => event.deltaY !== 0 && take(event, event.deltaY > 0 ? "WheelDown" : "WheelUp")}
      >
        {refused
          ? "The browser keeps that key for its shortcuts. Press another."
          : "Press a key, or a mouse button here"}
      </div>
      {old && (
        <button class="plain" onClick={() => remove(old)}>
          Remove
        </button>
      )}
      <button class="plain" onClick={cancel}>
        Cancel
      </button>
    </div>
  );
}

/** Says which of an action's usual inputs do something else now. */
function lossesOf({ id, defaults }: Action): string[] {
  return defaults.flatMap((input) => {
    const holders = bindings.actionsOn(input);
    const isLost = holders.length > 0 && holders.every((holder) => holder.id !== id);
    return isLost ? [`${inputName(input)} is now “${holders[0].label}”`] : [];
  });
}

export function Rebinding() {
  useChanges(followKeys);
  const list = useRef<HTMLDivElement>(null);
  const [change, setChange] = useState<Change>();
  const [news, setNews] = useState({ text: "Pick a key to change it, or + to add one.", isClash: false });

  function finish({ action }: Change): void {
    setChange(undefined);
    list.current?.querySelector<HTMLElement>(`[data-row="${CSS.escape(action.id)}"] button`)?.focus();
  }

  function bind(done: Change, input: Input): void {
    const losses = bindings.bind(done.action.id, input, done.old).map(({ id, label }) => {
      const left = bindings.inputsOf(id).map(inputName).join(" and ");
      return ` It was taken from “${label}”, which ${left ? `still has ${left}` : "has no key now"}.`;
    });
    setNews({
      text: `${inputName(input)} is now “${done.action.label}”.${losses.join("")}`,
      isClash: losses.length > 0,
    });
    finish(done);
  }

  function remove(done: Change, input: Input): void {
    bindings.unbind(done.action.id, input);
    setNews({ text: `${inputName(input)} is no longer “${done.action.label}”.`, isClash: false });
    finish(done);
  }

  function reset(): void {
    bindings.reset();
    setChange(undefined);
    setNews({ text: "All keys are back at their defaults.", isClash: false });
  }

  function row(action: Action) {
    const { id, label } = action;
    const [inputs, losses] = [bindings.inputsOf(id), lossesOf(action)];
    const current = change?.action.id === id ? change : undefined;
    // One list, so that a button keeps the focus when its input changes.
    const buttons = inputs.length < MOST_INPUTS ? [...inputs, undefined] : inputs;
    return (
      <li key={id} data-row={id} class={inputs.length === 0 && losses.length > 0 ? "unbound" : ""}>
        <span>
          {label}
          {losses.length > 0 && <small>{losses.join("; ")}</small>}
        </span>
        <span class="keys">
          {id === "menu" && <kbd>Esc</kbd>}
          {buttons.map((old, n) => (
            <button
              key={n}
              class={old ? "binding" : "binding add"}
              aria-label={`${label}: ${old ? inputName(old) : "add a key"}`}
              aria-pressed={current !== undefined && current.old === old}
              onClick={() => setChange({ action, old })}
            >
              {old ? inputName(old) : "+"}
            </button>
          ))}
        </span>
        {current && (
          <Listener
            key={current.old}
            change={current}
            bind={(input) => bind(current, input)}
            remove={(input) => remove(current, input)}
            cancel={() => finish(current)}
          />
        )}
      </li>
    );
  }

  return (
    <div class="rebinding" onContextMenu={(event) => event.preventDefault()}>
      <div class="reading" ref={list} tabIndex={0}>
        {GROUPS.map((group) => {
          const actions = bindings.actions.filter((action) => action.group === group);
          return (
            actions.length > 0 && (
              <section key={group}>
                <h3>{group}</h3>
                <ul class="key-rows">{actions.map(row)}</ul>
              </section>
            )
          );
        })}
      </div>
      <footer>
        <p class={news.isClash ? "clash" : "faint"} role="status">
          {news.text}
        </p>
        <button class="plain" onClick={reset}>
          Reset to defaults
        </button>
      </footer>
    </div>
  );
}
