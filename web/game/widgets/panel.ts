/** One root widget on the page: it keeps the player's entries from one Show to the next, and sends their answers. */

import type { ItemsWidget, RootWidget, Session, TabsWidget, Widget } from "@hexshard/sdk";
import { type ComponentChild, render } from "preact";
import { explainError } from "../explain.ts";
import { keepingFocus } from "./focus.ts";
import { type Entry, type Input, Inputs, type Values } from "./inputs.ts";
import { type Stack, stacksOf } from "./stacks.ts";
import { descendantsOf, keysOf } from "./tree.ts";

/** This action closes the window, and carries no values. */
const CLOSE = "close";

/** Where a panel's answers go. A promise rejects with the refusal. */
export interface Receiver {
  answer(action: string, values: Values): Promise<void>;
  move?(grid: number, stack: Stack, count: number): Promise<void>;
}

/** What the window or the HUD does about the player's answers. */
export interface Feedback {
  sending?(): void;
  refused?(text: string): void;
  /** Nothing was sent. */
  mistaken?(text: string): void;
}

/** What each widget's component is given. */
export interface Props<Type extends Widget["type"]> {
  panel: Panel;
  widget: Extract<Widget, { type: Type }>;
}

export class Panel {
  readonly inputs: Inputs;
  /** The field that kept the last answer from being sent. */
  invalidKey: string | undefined;
  private children: readonly Widget[] = [];
  private widgets: Widget[] = [];
  private keys = new Map<Widget, string>();
  private readonly pending = new Set<string>();
  /** What was picked while an earlier pick of that input was on its way. */
  private readonly laterPicks = new Map<string, Entry>();
  private readonly openTabs = new Map<string, { index: number; title: string }>();

  constructor(
    readonly session: Session,
    private readonly element: HTMLElement,
    private readonly view: (panel: Panel, widgets: readonly Widget[]) => ComponentChild,
    private readonly receiver?: Receiver,
    readonly feedback: Feedback = {},
  ) {
    this.inputs = new Inputs((grid, item) => stacksOf(session, grid).some(({ name }) => name === item));
  }

  show(root: RootWidget): void {
    this.children = root.children;
    this.widgets = descendantsOf(root);
    this.keys = keysOf(root);
    this.inputs.update(this.widgets);
    this.draw();
  }

  draw(): void {
    keepingFocus(this.element, () => render(this.view(this, this.children), this.element));
  }

  /** Takes it off the page. Answers that come later draw nothing. */
  clear(): void {
    this.children = [];
    render(null, this.element);
  }

  showsItemsOf(entity: number): boolean {
    return this.widgets.some((widget) => widget.type === "items" && widget.of === entity);
  }

  /** Empty for a widget that holds no control. */
  keyOf(widget: Widget): string {
    return this.keys.get(widget) ?? "";
  }

  isPending(widget: Widget, part = ""): boolean {
    return this.pending.has(this.keyOf(widget) + part);
  }

  /** Found by its title, or by its place if the title has changed. */
  openTab(tabs: TabsWidget): number {
    const { index = 0, title } = this.openTabs.get(this.keyOf(tabs)) ?? {};
    const found =
      tabs.tabs[index]?.title === title ? index : tabs.tabs.findIndex((tab) => tab.title === title);
    return found >= 0 ? found : Math.min(index, tabs.tabs.length - 1);
  }

  switchTab(tabs: TabsWidget, index: number): void {
    this.openTabs.set(this.keyOf(tabs), { index, title: tabs.tabs[index].title });
    this.draw();
  }

  enter(input: Input, entry: Entry): void {
    if (input.name !== undefined) this.inputs.set(input.name, entry);
    if (this.invalidKey === this.keyOf(input)) this.invalidKey = undefined;
    this.draw();
  }

  /** Enters a value, and sends it if the input has an action. A refusal puts the old value back. */
  async pick(input: Input, entry: Entry): Promise<void> {
    const { name, action } = input;
    if (name === undefined) return;
    const before = this.inputs.get(name);
    this.enter(input, entry);
    if (action === undefined) return;
    const key = this.keyOf(input);
    if (this.isPending(input)) return void this.laterPicks.set(key, entry);
    const standing = (await this.answer(input, action)) ? entry : before;
    const [later, latest] = [this.laterPicks.get(key), this.inputs.get(name)];
    this.laterPicks.delete(key);
    // Any other value is one that the game has set meanwhile.
    if (latest === undefined || (latest !== entry && latest !== later)) return;
    this.enter(input, standing);
    if (latest !== entry) await this.pick(input, latest);
  }

  /** Resolves to whether it was sent and accepted. */
  async answer(control: Widget, action: string): Promise<boolean> {
    const read = action === CLOSE ? { values: {} } : this.inputs.read();
    if ("mistake" in read) {
      this.pointOut(read.mistake.input);
      this.feedback.mistaken?.(read.mistake.message);
      return false;
    }
    const clear = this.inputs.prepareClearing();
    return this.send(this.keyOf(control), () => this.receiver?.answer(action, read.values).then(clear));
  }

  move(grid: ItemsWidget, stack: Stack, count: number): void {
    void this.send(this.keyOf(grid) + stack.key, () => this.receiver?.move?.(grid.grid, stack, count));
  }

  private async send(key: string, request: () => Promise<void> | undefined): Promise<boolean> {
    if (this.pending.has(key)) return false;
    this.pending.add(key);
    this.feedback.sending?.();
    this.draw();
    try {
      await request();
      return true;
    } catch (error) {
      this.feedback.refused?.(explainError(error));
      return false;
    } finally {
      this.pending.delete(key);
      this.draw();
    }
  }

  /** Opens the tabs that lead to a field, marks it, and gives it the focus. */
  private pointOut(input: Input): void {
    this.invalidKey = this.keyOf(input);
    const leadsThere = (widget: Widget) => widget === input || descendantsOf(widget).includes(input);
    for (const tabs of this.widgets.filter((widget) => widget.type === "tabs")) {
      const index = tabs.tabs.findIndex(({ children }) => children.some(leadsThere));
      if (index >= 0) this.switchTab(tabs, index);
    }
    this.draw();
    this.element.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }
}
