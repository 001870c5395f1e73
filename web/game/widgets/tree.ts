/** Walks a tree of widgets, and names each control so that it is known again in the next tree. */

import type { RootWidget, Widget } from "@hexshard/sdk";

export function childrenOf(widget: Widget | RootWidget): readonly Widget[] {
  switch (widget.type) {
    case "window":
    case "hud":
    case "label":
    case "row":
    case "column":
      return widget.children;
    case "tabs":
      return widget.tabs.flatMap(({ children }) => children);
    default:
      return [];
  }
}

/** In reading order, and from all tabs. */
export function descendantsOf(widget: Widget | RootWidget): Widget[] {
  return childrenOf(widget).flatMap((child) => [child, ...descendantsOf(child)]);
}

function nameOf(widget: Widget): string | undefined {
  switch (widget.type) {
    case "button":
      return widget.action;
    case "field":
    case "checkbox":
    case "choice":
    case "list":
      return widget.name;
    case "items":
      return widget.name ?? "";
    case "tabs":
      return "";
    default:
      return undefined;
  }
}

/**
 * Keys that stay the same when text is added or removed around a control. A row or a column has that of its first
 * control, with its depth. What holds no control has none.
 */
export function keysOf(root: RootWidget): Map<Widget, string> {
  const keys = new Map<Widget, string>();
  const counts = new Map<string, number>();
  function visit(widget: Widget): string | undefined {
    const name = nameOf(widget);
    if (name !== undefined) {
      const stem = `${widget.type} ${name}`;
      const count = (counts.get(stem) ?? 0) + 1;
      counts.set(stem, count);
      keys.set(widget, `${stem} ${count}`);
    }
    const first = childrenOf(widget).map(visit).find(Boolean);
    if (name === undefined && first) keys.set(widget, `around ${first}`);
    return keys.get(widget);
  }
  childrenOf(root).forEach(visit);
  return keys;
}
