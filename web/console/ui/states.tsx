/** What stands in for data that is loading, missing or out of reach. */

import { type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Live } from "../data/live.ts";

interface LoadedProps<Data> {
  live: Live<Data>;
  children(data: Data): ComponentChildren;
}

/** Draws live data once there is some, under a warning while it cannot be renewed. */
export function Loaded<Data>({ live: { data, error }, children }: LoadedProps<Data>) {
  const lead = data === undefined ? "Could not load this" : "This is out of date";
  return (
    <>
      {error !== undefined && <Problem>{`${lead}: ${error}. Trying again…`}</Problem>}
      {data !== undefined ? children(data) : error === undefined && <p class="loading">Loading…</p>}
    </>
  );
}

export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <p class="problem" role="alert">
      <TriangleAlert />
      <span>{children}</span>
    </p>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children: ComponentChildren;
}

export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon />
      <h2>{title}</h2>
      <p class="dim">{children}</p>
    </div>
  );
}
