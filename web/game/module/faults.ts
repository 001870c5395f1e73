/** Shows a module's faults on the page and in the console, each once. */

import { byId, make } from "../dom.ts";

/** Later ones most likely follow from these, and go only to the console. */
const MOST_SHOWN = 3;
const MOST_LOGGED = 50;
const LONGEST_MESSAGE = 300;

/** The line of the innermost call that a stack trace has in the script at `url`. */
export function lineIn(fault: unknown, url: string): number | undefined {
  const trace = fault instanceof Error ? (fault.stack ?? "") : "";
  return parseInt(trace.split(`${url}:`)[1]) || undefined;
}

/** Anything can be thrown, even what has no text. */
function textOf(fault: unknown): string {
  try {
    return String(fault).slice(0, LONGEST_MESSAGE);
  } catch {
    return "an error with no message";
  }
}

export class Faults {
  private readonly list = make("ul", "");
  private readonly panel: HTMLElement;
  /** By line, since a callback's message may differ in every frame. */
  private readonly seen = new Set<number | string>();

  constructor() {
    const dismiss = make("button", "", "Dismiss");
    dismiss.addEventListener("click", () => this.hide());
    const heading = make("header", "", make("strong", "", "The game's client module has a fault"), dismiss);
    this.panel = make("section", "module-faults", heading, this.list);
    this.panel.setAttribute("role", "alert");
  }

  report(fault: unknown, line: number | undefined): void {
    const text = textOf(fault);
    if (this.seen.has(line ?? text) || this.seen.size >= MOST_LOGGED) return;
    this.seen.add(line ?? text);
    const place = line === undefined ? "client.js" : `client.js:${line}`;
    console.error(place, fault);
    if (this.seen.size > MOST_SHOWN) return;
    this.list.append(make("li", "", make("code", "", place), ` ${text}`));
    byId("game").append(this.panel);
  }

  /** For another version of the module. */
  clear(): void {
    this.seen.clear();
    this.hide();
  }

  private hide(): void {
    this.list.replaceChildren();
    this.panel.remove();
  }
}
