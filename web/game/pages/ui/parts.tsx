/** The small pieces that pages are laid out with. */

import type { ComponentChildren } from "preact";

interface Parent {
  children?: ComponentChildren;
}

export function Problem({ children }: Parent) {
  return (
    <p class="problem" role="alert">
      {children}
    </p>
  );
}

export function Section({ title, hint, children }: Parent & { title: string; hint?: string }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {hint && <p class="faint">{hint}</p>}
      {children}
    </section>
  );
}

export function Chip({ tone, children }: Parent & { tone?: "good" | "warning" }) {
  return <span class={`chip ${tone ?? ""}`}>{children}</span>;
}

interface RowProps extends Parent {
  title: ComponentChildren;
  /** Beside the title. */
  chips?: ComponentChildren;
  /** Under the title. */
  about?: ComponentChildren;
  /** Under the whole row. */
  more?: ComponentChildren;
}

/** Its children are what can be done with it. */
export function Row({ title, chips, about, more, children }: RowProps) {
  return (
    <li>
      <div class="subject">
        <p>
          <bdi class="title">{title}</bdi> {chips}
        </p>
        {about && <p class="faint">{about}</p>}
      </div>
      <div class="deeds">{children}</div>
      {more && <div class="more">{more}</div>}
    </li>
  );
}

export function Fold({ title, children }: Parent & { title: string }) {
  return (
    <details>
      <summary>{title}</summary>
      <div class="stack">{children}</div>
    </details>
  );
}

export function Tabs(props: { label: string; names: string[]; current: string; onPick(name: string): void }) {
  return (
    <nav class="tabs" aria-label={props.label}>
      {props.names.map((name) => (
        <button
          key={name}
          type="button"
          aria-current={name === props.current}
          onClick={() => props.onPick(name)}
        >
          {name}
        </button>
      ))}
    </nav>
  );
}
