/** What the game's scripts are showing the player, across any number of servers. */

import type { Emit } from "../emitter.js";
import { uniqueItemOf } from "../session/bag.js";
import type { Contents, InterfaceEvents } from "../session/types.js";
import type { InterfaceMessage } from "../wire/server.js";
import type { RootWidget, Shown, Widget } from "./widgets.js";

function keyOf({ id, shared }: { id: string; shared: boolean }): string {
  return `${shared ? "zone" : "player"}:${id}`;
}

/** The entities whose items the grids in a widget show. */
function ownersIn(widget: RootWidget | Widget): number[] {
  if (widget.type === "items") return widget.of === undefined ? [] : [widget.of];
  if (widget.type === "tabs") return widget.tabs.flatMap(({ children }) => children.flatMap(ownersIn));
  return "children" in widget ? widget.children.flatMap(ownersIn) : [];
}

export class Display {
  /** By key, oldest first. */
  readonly #roots = new Map<string, { shown: Shown; json: string }>();
  readonly #contents = new Map<number, Contents>();
  /** The keys that a new server has yet to show again. */
  readonly #unconfirmed = new Set<string>();
  /** This frame's events. They wait for its end, so that a listener finds a window and its contents together. */
  readonly #pending: Parameters<Emit<InterfaceEvents>>[] = [];

  constructor(private readonly emit: Emit<InterfaceEvents>) {}

  get shown(): Shown[] {
    return Array.from(this.#roots.values(), ({ shown }) => shown);
  }

  contents(entity: number): Contents | undefined {
    return this.#contents.get(entity);
  }

  /** Another server takes over. Whatever it has not shown again by the frame's end is hidden. */
  restart(): void {
    for (const key of this.#roots.keys()) this.#unconfirmed.add(key);
  }

  apply(message: InterfaceMessage): void {
    switch (message.kind) {
      case "show":
        return this.#show(message);
      case "hide":
        return this.#hide(keyOf(message));
      case "contents": {
        const { entity, items, unique } = message;
        this.#contents.set(entity, { items: new Map(items), uniqueItems: unique.map(uniqueItemOf) });
        this.#pending.push(["contents", entity]);
      }
    }
  }

  endFrame(): void {
    for (const key of this.#unconfirmed) this.#hide(key);
    if (this.#pending.some(([name]) => name !== "contents")) this.#forgetUnshownContents();
    for (const event of this.#pending.splice(0)) this.emit(...event);
  }

  /** Hides everything at once: the session has ended, or the player is in another game. */
  clear(): void {
    this.restart();
    this.endFrame();
  }

  #show({ id, shared, json }: Extract<InterfaceMessage, { kind: "show" }>): void {
    const key = keyOf({ id, shared });
    this.#unconfirmed.delete(key);
    if (this.#roots.get(key)?.json === json) return;
    const shown = { id, shared, key, widget: JSON.parse(json) as RootWidget };
    this.#roots.set(key, { shown, json });
    this.#pending.push(["show", shown]);
  }

  #hide(key: string): void {
    const root = this.#roots.get(key);
    this.#roots.delete(key);
    this.#unconfirmed.delete(key);
    if (root) this.#pending.push(["hide", root.shown]);
  }

  #forgetUnshownContents(): void {
    if (this.#contents.size === 0) return;
    const owners = new Set(this.shown.flatMap(({ widget }) => ownersIn(widget)));
    for (const entity of this.#contents.keys()) if (!owners.has(entity)) this.#contents.delete(entity);
  }
}
