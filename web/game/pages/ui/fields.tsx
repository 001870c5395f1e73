/** Labelled inputs, and the reading of what was put in them. */

import type { ComponentChildren, InputHTMLAttributes } from "preact";

export type Triple = [x: number, y: number, z: number];

export class Filled {
  private readonly data: FormData;

  constructor(form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  /** As it was typed, for a password. */
  raw(name: string): string {
    return String(this.data.get(name) ?? "");
  }

  text<Value extends string = string>(name: string): Value {
    return this.raw(name).trim() as Value;
  }

  number(name: string): number {
    return Number(this.data.get(name));
  }

  has(name: string): boolean {
    return this.data.has(name);
  }

  all<Value extends string = string>(name: string): Value[] {
    return this.data.getAll(name).map(String) as Value[];
  }

  triple(name: string): Triple {
    return this.all(name).map(Number) as Triple;
  }

  file(name: string): File {
    return this.data.get(name) as File;
  }
}

interface Named {
  label: string;
  name: string;
}

export function Field({ label, ...input }: Named & InputHTMLAttributes<HTMLInputElement>) {
  return (
    <label>
      <span>{label}</span>
      <input required autocomplete="off" {...input} />
    </label>
  );
}

export function Check(props: Named & { value?: string; checked?: boolean; disabled?: boolean }) {
  const { label, checked, ...input } = props;
  return (
    <label class="check">
      <input type="checkbox" defaultChecked={checked} {...input} />
      <bdi>{label}</bdi>
    </label>
  );
}

/** `options` are pairs of a value and its label. */
export function Choice(props: Named & { options: (readonly [string, string])[]; chosen?: string }) {
  return (
    <label>
      <span>{props.label}</span>
      <select name={props.name}>
        {props.options.map(([value, label]) => (
          // Set as an attribute, so that drawing again does not undo the player's choice.
          <option
            key={value}
            value={value}
            ref={(option) => void (option && (option.defaultSelected = value === props.chosen))}
          >
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A cell of a zone of this `size`. */
export function Cell({ label, name, at, size }: Named & { at: readonly number[]; size: readonly number[] }) {
  return (
    <fieldset class="cell">
      <legend>{label} (x, y up, z)</legend>
      {[..."xyz"].map((axis, n) => (
        <input
          key={axis}
          type="number"
          required
          name={name}
          aria-label={`${label} ${axis}`}
          min={0}
          max={size[n] - 1}
          defaultValue={at[n]}
        />
      ))}
    </fieldset>
  );
}

export function Group({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <fieldset class="group">
      <legend>{label}</legend>
      {children}
    </fieldset>
  );
}
