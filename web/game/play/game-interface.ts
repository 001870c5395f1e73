/** Draws the interface that the game's scripts show: windows, HUD parts and labels in the world. */

import type { Session, Shown } from "@hexshard/sdk";
import type { View } from "../scene/view.ts";
import { HudPart } from "../widgets/hud-part.ts";
import { Labels } from "../widgets/labels.ts";
import type { Panel, Receiver } from "../widgets/panel.ts";
import { Windows } from "../widgets/windows.ts";

export interface InterfaceParts {
  session: Session;
  view: View;
  /** The player is back at the controls. */
  resumed(): void;
}

/** A root widget's place on the page. */
interface Host {
  readonly panel: Panel;
  show(widget: Shown["widget"]): void;
  remove(): void;
}

export function attachGameInterface({ session, view, resumed }: InterfaceParts): void {
  const windows = new Windows(session, resumed);
  const labels = new Labels(session, view);
  const hosts = new Map<string, { type: string; host: Host }>();

  /** Undefined for a type that only a later server knows. */
  function hostFor(shown: Shown): Host | undefined {
    const receiver: Receiver = {
      answer: (action, values) => session.answer(shown, action, values),
      move: (grid, { item, unique }, count) => session.moveItems(shown, grid, item, count, unique),
    };
    switch (shown.widget.type) {
      case "window":
        return windows.add(receiver, () => session.closeWindow(shown));
      case "hud":
        return new HudPart(session, receiver, resumed);
      case "label":
        return labels.add();
      default:
        return undefined;
    }
  }

  function hide({ key }: Shown): void {
    const { type, host } = hosts.get(key) ?? {};
    hosts.delete(key);
    host?.remove();
    // After the frame's other events, so that one window gives way to the next without taking the mouse between.
    if (type === "window") queueMicrotask(() => windows.arrange());
  }

  function show(shown: Shown): void {
    const { key, widget } = shown;
    if (hosts.get(key)?.type !== widget.type) {
      hide(shown);
      const host = hostFor(shown);
      if (host) hosts.set(key, { type: widget.type, host });
      if (widget.type === "window") queueMicrotask(() => windows.arrange());
    }
    hosts.get(key)?.host.show(widget);
  }

  session.shown().forEach(show);
  session.on("show", show);
  session.on("hide", hide);
  session.on("contents", (entity) => {
    for (const { host } of hosts.values()) if (host.panel.showsItemsOf(entity)) host.panel.draw();
  });
  session.on("game", () => hosts.forEach(({ host }) => host.panel.draw()));
}
