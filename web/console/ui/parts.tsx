/** The small pieces that pages are made of. */

import { ChevronLeft, ChevronRight, type LucideIcon, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { choose } from "../data/route.ts";
import type { Pagination } from "../data/types.ts";
import { whole } from "./format.ts";

interface Parent {
  children?: ComponentChildren;
}

/** A page's title, with its tools as children. */
export function PageHeader({ title, note, children }: Parent & { title: string; note?: string }) {
  return (
    <header class="page-header">
      <div>
        <h1>{title}</h1>
        <p class="dim">{note}</p>
      </div>
      <div class="tools">{children}</div>
    </header>
  );
}

export function PanelHeader({ onClose, children }: Parent & { onClose(): void }) {
  return (
    <header class="panel-header">
      <h2>{children}</h2>
      <IconButton icon={X} label="Close" onClick={onClose} />
    </header>
  );
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon: Icon, label, ...button }: IconButtonProps) {
  return (
    <button type="button" class="icon" aria-label={label} title={label} {...button}>
      <Icon />
    </button>
  );
}

export function Badge({ colour, children }: Parent & { colour?: string }) {
  return (
    <span class="badge" style={{ color: colour }}>
      {children}
    </span>
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ background: colour }} />;
}

/** One entry of a `<dl>`. */
export function Fact({ name, children }: Parent & { name: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

interface SegmentsProps<Value> {
  label: string;
  options: [value: Value, name: string][];
  value: Value;
  onChange(value: Value): void;
}

export function Segments<Value>({ label, options, value, onChange }: SegmentsProps<Value>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button type="button" key={name} aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </div>
  );
}

/** Turns the pages of the list that `listPage` counts. */
export function Pager({ pagination: { page, pages, total } }: { pagination: Pagination }) {
  if (page === 1 && pages <= 1) return null;
  const back = () => choose({ page: Math.min(page - 1, pages) });
  const on = () => choose({ page: page + 1 });
  return (
    <nav class="pager" aria-label="Pages of the list">
      <span class="dim">
        Page {whole(page)} of {whole(pages)} · {whole(total)} in all
      </span>
      <IconButton icon={ChevronLeft} label="Previous page" disabled={page <= 1} onClick={back} />
      <IconButton icon={ChevronRight} label="Next page" disabled={page >= pages} onClick={on} />
    </nav>
  );
}
