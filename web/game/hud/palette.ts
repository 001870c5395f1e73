/** The hotbar: weapons and tools, then blocks, with any colour in an owned zone. Other items are counted above it. */

import { BLOCK_KINDS, blockOfColour, colourOfBlock, cssColour, type Session } from "@hexshard/sdk";
import { byId, coloured, make } from "../dom.ts";
import { isUsable, solidBlocks, sortOf } from "../kinds.ts";
import { type Choice, EMPTY_HAND, sortBag } from "./slots.ts";

const KEYS = "1234567890-=";
const COMPACT = new Intl.NumberFormat("en", {
  notation: "compact",
  roundingMode: "floor",
} as Intl.NumberFormatOptions);
const FIRST_PAINT = 0x31a5de;

interface Slot {
  button: HTMLElement;
  icon: HTMLElement;
  count: HTMLElement;
}

export class Palette {
  private readonly buttons: Slot[] = [];
  private readonly mixer = this.picker();
  private slots: Choice[] = [];
  private others: Choice[] = [];
  /** The last block's id, in an owned zone. */
  private paint = blockOfColour(FIRST_PAINT);
  private chosen = EMPTY_HAND;
  private hasChosen = false;
  /** The items that the player has ever had. */
  private readonly known = new Set<number>();

  constructor(private readonly session: Session) {
    byId("palette").replaceChildren(this.mixer);
    session.on("travel", () => this.refresh());
    session.on("game", () => this.refresh());
    // The items with data follow the counts in the same frame, and until then seem to have gone.
    session.on("inventory", () => queueMicrotask(() => this.refresh()));
    session.on("uniqueItems", () => this.refresh());
    this.refresh();
  }

  /** A block that has run out leaves the hand empty. */
  get held(): Choice {
    return this.chosen.count > 0 ? this.chosen : EMPTY_HAND;
  }

  choose(slot: number): void {
    if (!this.slots[slot]) return;
    this.take(this.slots[slot]);
    this.buttons[slot].button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  chooseNext(step: number): void {
    const { slots } = this;
    this.choose((slots.indexOf(this.chosen) + step + slots.length) % slots.length);
  }

  /** Goes through the items that have no slot, and then back to the hotbar. */
  chooseOther(): void {
    const next = this.others.at(this.others.indexOf(this.chosen) + 1);
    if (next) this.take(next);
    else if (this.others.length > 0) this.choose(0);
  }

  chooseBlock(id: number | undefined): void {
    if (id !== undefined && colourOfBlock(id) !== undefined) this.paint = id;
    this.refresh();
    const wanted = this.session.game.block(id);
    if (wanted) this.choose(this.slots.findIndex(({ block }) => block?.id === wanted.id));
  }

  private take(choice: Choice): void {
    [this.chosen, this.hasChosen] = [choice, true];
    this.show();
  }

  private addSlot(slot: number): void {
    const [icon, count] = [make("span", ""), make("span", "count")];
    const button = make("button", "slot", make("span", "key desk-only", KEYS[slot] ?? ""), icon, count);
    button.setAttribute("role", "radio");
    // Unlike a click, this comes even while another finger is on the stick.
    button.addEventListener("pointerdown", () => this.choose(slot));
    button.addEventListener("click", () => this.choose(slot));
    this.mixer.before(button);
    this.buttons.push({ button, icon, count });
  }

  private picker(): HTMLElement {
    const picker = Object.assign(make("input", "zone-only"), {
      type: "color",
      value: cssColour(FIRST_PAINT),
    });
    picker.ariaLabel = picker.title = "Mix a colour";
    picker.addEventListener("input", () =>
      this.chooseBlock(blockOfColour(parseInt(picker.value.slice(1), 16))),
    );
    picker.addEventListener("change", () => picker.blur());
    return picker;
  }

  private refresh(): void {
    const { game, inventory, place } = this.session;
    for (const id of inventory.keys()) this.known.add(id);
    const isFree = place.kind === "owned";
    // With weapons or tools to make room for, the built-in blocks too get a slot only once the player has had any.
    const standard = game.items.some(isUsable) ? [] : BLOCK_KINDS.map(({ id }) => id);
    const blocks = solidBlocks(game).filter(
      ({ id }) => isFree || this.known.has(id) || standard.includes(id),
    );
    const paint = isFree && game.block(this.paint);
    if (paint) blocks.push(paint);
    const uniques = this.session.uniqueItems();
    ({ slots: this.slots, others: this.others } = sortBag({ game, inventory, uniques, blocks, isFree }));
    this.chosen = this.successor();
    this.show();
  }

  /** What the hand holds once the bag has changed. */
  private successor(): Choice {
    const { slots, chosen } = this;
    const all = [...slots, ...this.others];
    // An item that gains or loses its data moves to another slot.
    const same =
      all.find(({ key }) => key === chosen.key) ??
      all.find(({ item }) => item && item.id === chosen.item?.id);
    if (same && (this.hasChosen || same.count > 0)) return same;
    // The last grenade must not leave another weapon under a held trigger.
    if (chosen.item && slots.includes(EMPTY_HAND)) return EMPTY_HAND;
    // Until the player picks, their hand holds something that they have.
    return slots.find(({ count }) => count > 0) ?? slots.at(0) ?? EMPTY_HAND;
  }

  private show(): void {
    const { session, chosen, held } = this;
    const shown = held.item ?? (session.game.items.some(isUsable) ? held.block : undefined);
    // The next input must not use the new item with the old one's trigger.
    if (shown?.id !== session.held()?.item) session.setTrigger(undefined);
    session.hold(shown && { item: shown.id, unique: held.unique });
    while (this.buttons.length < this.slots.length) this.addSlot(this.buttons.length);
    this.buttons.forEach((slot, n) => this.showSlot(slot, this.slots.at(n)));
    byId("held-name").textContent = chosen.name + (isCounted(chosen) ? ` × ${chosen.count}` : "");
    byId("held-name").classList.toggle("verbatim", chosen.unique !== undefined);
    byId("bag").hidden = this.others.length === 0;
    byId("bag").replaceChildren(...this.others.map((choice) => this.chip(choice)));
  }

  private showSlot({ button, icon, count }: Slot, choice: Choice | undefined): void {
    button.hidden = !choice;
    if (!choice) return;
    const { name, block, item } = choice;
    const type = block ?? item;
    button.title = name;
    icon.className = `icon ${block?.shape ?? (item ? sortOf(item) : "hand")}`;
    coloured(icon, type ? cssColour(type.colour) : "");
    count.textContent = isCounted(choice) ? COMPACT.format(choice.count) : "";
    button.classList.toggle("empty", block !== undefined && choice.count === 0);
    button.setAttribute("aria-label", isCounted(choice) ? `${name}, ${choice.count} in the bag` : name);
    button.setAttribute("aria-checked", String(choice === this.chosen));
  }

  private chip(choice: Choice): HTMLElement {
    const button = make("button", "", `${choice.name} × ${choice.count}`);
    button.setAttribute("aria-pressed", String(choice === this.chosen));
    button.addEventListener("click", () => (choice === this.chosen ? this.choose(0) : this.take(choice)));
    return coloured(make("li", "", button), cssColour(choice.item?.colour ?? 0));
  }
}

function isCounted({ block, count }: Choice): boolean {
  return block ? count < Infinity : count > 1;
}
