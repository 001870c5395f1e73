/** A form's labelled inputs, and reading them back. */

import type { ComponentChildren, TargetedInputEvent } from "preact";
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

interface TextProps extends FieldProps {
  inputMode?: "url";
  placeholder?: string;
  onInput?(event: TargetedInputEvent<HTMLInputElement>): void;
}

interface ChoiceProps extends FieldProps {
  onChange?(value: string): void;
  children: ComponentChildren;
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

export function TextField({ label, hint, initial, ...input }: TextProps) {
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
export function ChoiceField({ label, hint, name, onChange, children }: ChoiceProps) {
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <select
          name={name}
          required
          onChange={({ currentTarget }) => onChange?.(currentTarget.value)}
          {...control}
        >
          {children}
        </select>
      )}
    </Labelled>
  );
}

interface ChecksProps<Value> {
  label: string;
  name: string;
  /** What each means, by its value. */
  options: readonly (readonly [value: Value, title: string, meaning: string])[];
  checked: readonly Value[];
  onChange(checked: Value[]): void;
}

export function ChecksField<Value extends string>({
  label,
  name,
  options,
  checked,
  onChange,
}: ChecksProps<Value>) {
  const toggle = (value: Value) =>
    onChange(checked.includes(value) ? checked.filter((other) => other !== value) : [...checked, value]);
  return (
    <fieldset class="checks">
      <legend>{label}</legend>
      {options.map(([value, title, meaning]) => (
        <label key={value}>
          <input
            type="checkbox"
            name={name}
            value={value}
            checked={checked.includes(value)}
            onChange={() => toggle(value)}
          />
          <span>
            {title} <small>{meaning}</small>
          </span>
        </label>
      ))}
    </fieldset>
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

  /** The values of the boxes that are ticked. */
  all<Value extends string>(name: string): Value[] {
    return this.#data.getAll(name) as Value[];
  }

  number(name: string): number {
    return Number(this.text(name));
  }

  optionalNumber(name: string): number | undefined {
    return this.text(name) === "" ? undefined : this.number(name);
  }
}
