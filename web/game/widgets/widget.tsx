/** Picks the component for each widget, and lays out rows, columns and tabs. */

import type { Session, Widget } from "@hexshard/sdk";
import { useId } from "preact/hooks";
import { Button, Checkbox, Choice, Field } from "./controls.tsx";
import { Bar, Picture, Text } from "./display.tsx";
import { moveFocus, tabStop } from "./focus.ts";
import { Items } from "./items.tsx";
import { List } from "./list.tsx";
import { type Feedback, Panel, type Props, type Receiver } from "./panel.ts";

/** A panel that draws its widgets in an element. */
export function mountPanel(
  session: Session,
  element: HTMLElement,
  receiver?: Receiver,
  feedback?: Feedback,
): Panel {
  const view = (panel: Panel, widgets: readonly Widget[]) => <Widgets panel={panel} widgets={widgets} />;
  return new Panel(session, element, view, receiver, feedback);
}

function Widgets({ panel, widgets }: { panel: Panel; widgets: readonly Widget[] }) {
  return widgets.map((widget) => <AnyWidget key={panel.keyOf(widget) || undefined} {...{ panel, widget }} />);
}

function AnyWidget({ panel, widget }: { panel: Panel; widget: Widget }) {
  switch (widget.type) {
    case "row":
    case "column":
      return (
        <div class={`w-${widget.type}`} data-align={widget.align}>
          <Widgets panel={panel} widgets={widget.children} />
        </div>
      );
    case "text":
      return <Text panel={panel} widget={widget} />;
    case "image":
      return <Picture panel={panel} widget={widget} />;
    case "bar":
      return <Bar panel={panel} widget={widget} />;
    case "button":
      return <Button panel={panel} widget={widget} />;
    case "field":
      return <Field panel={panel} widget={widget} />;
    case "checkbox":
      return <Checkbox panel={panel} widget={widget} />;
    case "choice":
      return <Choice panel={panel} widget={widget} />;
    case "list":
      return <List panel={panel} widget={widget} />;
    case "tabs":
      return <Tabs panel={panel} widget={widget} />;
    case "items":
      return <Items panel={panel} widget={widget} />;
    default:
      // A later server may know more types.
      return null;
  }
}

function Tabs({ panel, widget }: Props<"tabs">) {
  const id = useId();
  const open = panel.openTab(widget);
  const onKeyDown = (event: KeyboardEvent) => {
    const index = moveFocus(event);
    if (index !== undefined) panel.switchTab(widget, index);
  };
  return (
    <div class="w-tabs">
      <div role="tablist" onKeyDown={onKeyDown}>
        {widget.tabs.map(({ title }, index) => (
          <button
            type="button"
            role="tab"
            id={`${id}-tab-${index}`}
            dir="auto"
            aria-selected={index === open}
            aria-controls={`${id}-panel-${index}`}
            onClick={() => panel.switchTab(widget, index)}
            {...tabStop(panel.keyOf(widget), index === open)}
          >
            {title}
          </button>
        ))}
      </div>
      {widget.tabs.map(({ children }, index) => (
        <div
          role="tabpanel"
          class="w-column"
          id={`${id}-panel-${index}`}
          aria-labelledby={`${id}-tab-${index}`}
          hidden={index !== open}
        >
          <Widgets panel={panel} widgets={children} />
        </div>
      ))}
    </div>
  );
}
