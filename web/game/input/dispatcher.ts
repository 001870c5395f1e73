/** Turns presses of keys and mouse buttons into intents, by the bindings. */

import { type Action, type Input, slotOf, type StockId } from "./actions.ts";
import type { Intents } from "./intents.ts";
import { bindings } from "./keys.ts";

const TURN_RADIANS_PER_MS = 0.0022;
const TURN_EVERY_MS = 8;

export class Dispatcher {
  /** What each key or button that is down is doing. */
  private readonly held = new Map<string, Action>();
  /** The actions that happen once for each press. */
  private readonly once: Partial<Record<string, () => void>>;
  private turnedAt = performance.now();

  constructor(private readonly intents: Intents) {
    this.once = {
      fly: intents.switchFlight,
      use: intents.use,
      pick: intents.chooseTarget,
      other: intents.chooseOther,
      nextSlot: () => intents.chooseNext(1),
      previousSlot: () => intents.chooseNext(-1),
      inventory: intents.openInventory,
      chat: () => intents.openChat(""),
      chatCommand: () => intents.openChat("/"),
      orders: intents.openOrders,
      focusHud: intents.focusHud,
      map: intents.switchMap,
      view: intents.switchView,
      details: intents.switchDetails,
      zones: intents.openZones,
      scores: intents.openScores,
      help: intents.openHelp,
      menu: intents.openMenu,
    } satisfies Partial<Record<StockId, () => void>>;
    setInterval(() => this.turn(), TURN_EVERY_MS);
  }

  /** `source` tells two keys of one input apart, and is what `release` takes. */
  press(input: Input, source = input): void {
    const action = this.actionOn(input);
    if (!action || this.doOnce(action)) return;
    this.held.set(source, action);
    if (action.id === "strike" || action.id === "place") this.intents.hold(action.id);
    else this.steer();
  }

  release(source: string): void {
    const action = this.held.get(source);
    if (!action) return;
    this.held.delete(source);
    if (action.id === "strike" || action.id === "place") this.intents.hold(undefined);
    else this.steer();
  }

  /** For an input that cannot be held down. */
  click(input: Input): void {
    const id = bindings.actionsOn(input).at(0)?.id;
    if (id === "strike" || id === "place") return this.intents.click(id);
    this.press(input);
    this.release(input);
  }

  letGo(): void {
    this.held.clear();
    this.steer();
    this.intents.hold(undefined);
  }

  /** Reloads if the input is for that and there is a magazine. Otherwise it returns what else the input is for. */
  private actionOn(input: Input): Action | undefined {
    const actions = bindings.actionsOn(input);
    if (actions.some(({ id }) => id === "reload") && this.intents.reload()) return undefined;
    return actions.find(({ id }) => id !== "reload");
  }

  /** Says whether the action is of the sort that is not held. */
  private doOnce(action: Action): boolean {
    const [slot, run] = [slotOf(action), this.once[action.id]];
    if (action.command) this.intents.run(action.command);
    else if (slot !== undefined) this.intents.choose(slot);
    else if (run) run();
    else return false;
    return true;
  }

  private isHeld(id: StockId): boolean {
    return [...this.held.values()].some((action) => action.id === id);
  }

  private axis(more: StockId, less: StockId): number {
    return Number(this.isHeld(more)) - Number(this.isHeld(less));
  }

  private steer(): void {
    const { intents } = this;
    const right = this.axis("right", "left") || (intents.isRiding() ? this.axis("turnRight", "turnLeft") : 0);
    intents.walk(this.axis("forward", "back"), right, this.isHeld("run"));
    intents.jump(this.isHeld("jump"));
    intents.sink(this.isHeld("sink"));
  }

  private turn(): void {
    const now = performance.now();
    const angle = Math.min(now - this.turnedAt, 100) * TURN_RADIANS_PER_MS;
    this.turnedAt = now;
    if (this.held.size === 0) return;
    const right = this.intents.isRiding() ? 0 : this.axis("turnRight", "turnLeft");
    const up = this.axis("lookUp", "lookDown");
    if (right || up) this.intents.turn(right * angle, up * angle * 0.6);
  }
}
