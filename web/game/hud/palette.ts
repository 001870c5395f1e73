/** What the player can take in hand, how they have arranged it on the hotbar, and what they hold. */

import { blockOfColour, colourOfBlock, type Session } from "@hexshard/sdk";
import { Arrangement } from "../items/arrangement.ts";
import { isUsable } from "../kinds.ts";
import { onOtherGame } from "../other-game.ts";
import { loadStored, saveStored } from "../preferences.ts";
import { type Choice, EMPTY_HAND, isForHand, isOnOffer, PAINT_KEY, sortBag } from "./slots.ts";

export const FIRST_PAINT = 0x31a5de;

export class Palette {
  private readonly listeners = new Set<() => void>();
  /** Owned zones, where all blocks are on offer, have a hotbar of their own. */
  private readonly arrangements = new Map<string, Arrangement>();
  private choices = new Map<string, Choice>();
  /** The block of the plain colour, in an owned zone. */
  private paint = blockOfColour(FIRST_PAINT);
  private picked = EMPTY_HAND;
  /** The slot that the player has picked, if it is an empty one. */
  private pickedGap: number | undefined;
  private hasPicked = false;

  /** `player` is their account's id. */
  constructor(
    private readonly session: Session,
    private readonly player: string,
  ) {
    onOtherGame(session, () => {
      this.arrangements.clear();
      [this.picked, this.pickedGap, this.hasPicked] = [EMPTY_HAND, undefined, false];
    });
    session.on("travel", () => this.refresh());
    session.on("game", () => this.refresh());
    // The items with data follow the counts in the same frame, and until then seem to have gone.
    session.on("inventory", () => queueMicrotask(() => this.refresh()));
    session.on("uniqueItems", () => this.refresh());
    this.refresh();
  }

  /** What the player has picked, which may have run out. */
  get chosen(): Choice {
    return this.picked;
  }

  /** An item that has run out leaves the hand empty. */
  get held(): Choice {
    return this.picked.count > 0 ? this.picked : EMPTY_HAND;
  }

  get slots(): (Choice | undefined)[] {
    return this.arrangement.keys.map((key) => this.choices.get(key ?? ""));
  }

  /** -1 while the hand holds something that has no slot. */
  get chosenSlot(): number {
    return this.pickedGap ?? this.slots.indexOf(this.picked);
  }

  /** Up to the last that is in use. */
  get shownSlots(): number {
    const used = this.slots.map((choice, slot) => (choice ? slot : 0));
    return Math.max(...used, this.chosenSlot) + 1;
  }

  /** All that the player has, on the hotbar or not. */
  get offered(): Choice[] {
    return [...this.choices.values()].filter(isOnOffer);
  }

  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  take(choice: Choice): void {
    [this.picked, this.pickedGap, this.hasPicked] = [choice, undefined, true];
    this.apply();
  }

  choose(slot: number): void {
    const choice = this.slots[slot];
    [this.picked, this.pickedGap, this.hasPicked] = [choice ?? EMPTY_HAND, choice ? undefined : slot, true];
    this.apply();
  }

  chooseNext(step: number): void {
    const { shownSlots } = this;
    const from = this.chosenSlot < 0 && step < 0 ? 0 : this.chosenSlot;
    this.choose((from + step + shownSlots) % shownSlots);
  }

  /** Goes through the items that have no slot or are not made for the hand, and then back to the first slot. */
  chooseOther(): void {
    const { slots } = this;
    const others = this.offered.filter((one) => one.carried > 0 && !(isForHand(one) && slots.includes(one)));
    const next = others.at(others.indexOf(this.picked) + 1);
    if (next) this.take(next);
    else if (others.length > 0) this.choose(0);
  }

  chooseBlock(id: number | undefined): void {
    if (id !== undefined && colourOfBlock(id) !== undefined) this.paint = id;
    this.refresh();
    const wanted = this.session.game.block(id);
    const choice = wanted && [...this.offered, ...this.slots].find((one) => one?.block?.id === wanted.id);
    if (choice) this.take(choice);
  }

  put({ key }: Choice, slot: number): void {
    this.arrangement.put(key, slot);
    this.refresh();
  }

  remove({ key }: Choice): void {
    this.arrangement.remove(key);
    this.refresh();
  }

  private get storedAs(): string {
    const { game, place } = this.session;
    return `hexshard:hotbar:${JSON.stringify([location.pathname, game.name, this.player, place.kind])}`;
  }

  private get arrangement(): Arrangement {
    const { kind } = this.session.place;
    const arrangement = this.arrangements.get(kind) ?? new Arrangement(loadStored(this.storedAs));
    this.arrangements.set(kind, arrangement);
    return arrangement;
  }

  private refresh(): void {
    const { game, inventory, place } = this.session;
    const paint = place.kind === "owned" ? game.block(this.paint) : undefined;
    const all = sortBag({ game, inventory, uniques: this.session.uniqueItems(), paint });
    const keysOf = (choices: Choice[]) => choices.map(({ key }) => key);
    this.choices = new Map(all.map((choice) => [choice.key, choice]));
    // A block in hand digs and hits as the hand does, so only a game with weapons or tools needs a slot for that.
    const needsHand = game.items.some(isUsable) || this.slots.includes(EMPTY_HAND);
    this.arrangement.follow({
      had: keysOf(this.offered.filter((choice) => needsHand || choice !== EMPTY_HAND)),
      essential: [PAINT_KEY, EMPTY_HAND.key],
      spent: new Set(keysOf(all.filter((choice) => !isOnOffer(choice)))),
      held: this.picked.key,
    });
    saveStored(this.storedAs, this.arrangement);
    this.picked = this.successor();
    if (this.pickedGap !== undefined && this.slots[this.pickedGap]) this.pickedGap = undefined;
    this.apply();
  }

  /** What the hand holds once the bag has changed. */
  private successor(): Choice {
    const { picked, slots } = this;
    const same = this.choices.get(picked.key);
    if (same && same.count > 0) return same;
    // An item that gains or loses its data has another key.
    const changed =
      picked.item && picked.count > 0 && this.offered.find(({ item }) => item?.id === picked.item?.id);
    if (changed) return changed;
    // The last grenade must not leave another weapon under a held trigger.
    if (this.hasPicked || picked.item) return same && slots.includes(same) ? same : EMPTY_HAND;
    // Until the player picks, their hand holds something that they have.
    return slots.find((choice) => choice && choice.count > 0 && isForHand(choice)) ?? EMPTY_HAND;
  }

  private apply(): void {
    const { session, held } = this;
    const shown = held.item ?? (session.game.items.some(isUsable) ? held.block : undefined);
    // The next input must not use the new item with the old one's trigger.
    if (shown?.id !== session.held()?.item) session.setTrigger(undefined);
    session.hold(shown && { item: shown.id, unique: held.unique });
    for (const listener of this.listeners) listener();
  }
}
