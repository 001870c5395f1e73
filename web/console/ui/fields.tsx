/** A form's labelled inputs, and reading them back. */

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  initial?: string | number;
  required?: boolean;
}

interface NumberProps extends FieldProps {
  min?: number;
  max?: number;
  step?: "any";
}

interface LabelledProps {
  label: string;
  hint?: string;
  children(control: { id: string; "aria-describedby"?: string }): ComponentChildren;
}

function Labelled({ label, hint, children }: LabelledProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, initial, ...input }: FieldProps) {
  return (
    <Labelled label={label} hint={hint}>
      {(control) => <input type="text" autocomplete="off" defaultValue={initial} {...control} {...input} />}
    </Labelled>
  );
}

export function NumberField({ label, hint, initial, ...input }: NumberProps) {
  return (
    <Labelled label={label} hint={hint}>
      {(control) => <input type="number" defaultValue={initial} {...control} {...input} />}
    </Labelled>
  );
}

/** The first option starts out chosen. */
export function ChoiceField({ label, hint, name, children }: FieldProps & { children: ComponentChildren }) {
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <select name={name} required {...control}>
          {children}
        </select>
      )}
    </Labelled>
  );
}

export class Answers {
  readonly #data: FormData;

  constructor(form: HTMLFormElement) {
    this.#data = new FormData(form);
  }

  text(name: string): string {
    return String(this.#data.get(name) ?? "").trim();
  }

  number(name: string): number {
    return Number(this.text(name));
  }

  optionalNumber(name: string): number | undefined {
    return this.text(name) === "" ? undefined : this.number(name);
  }
}
