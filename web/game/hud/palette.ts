/** The row of blocks to build with, and how many of each the bag holds. */

import type { Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import type { Kind } from "../kinds.ts";

const KEYS = "1234567890-=";
const COMPACT = new Intl.NumberFormat("en", {
  notation: "compact",
  roundingMode: "floor",
} as Intl.NumberFormatOptions);

export class Palette {
  private readonly slots: { button: HTMLElement; count: HTMLElement }[];
  private chosen = 0;
  private hasChosen = false;

  constructor(
    private readonly session: Session,
    private readonly kinds: readonly Kind[],
  ) {
    this.slots = kinds.map(({ name, colour }, slot) => {
      const [cube, count] = [make("span", "cube"), make("span", "count")];
      cube.style.setProperty("--colour", `#${colour.toString(16).padStart(6, "0")}`);
      const button = make("button", "slot", make("span", "key desk-only", KEYS[slot] ?? ""), cube, count);
      button.setAttribute("role", "radio");
      button.title = name;
      // Unlike a click, this comes even while another finger is on the stick.
      button.addEventListener("pointerdown", () => this.choose(slot));
      button.addEventListener("click", () => this.choose(slot));
      return { button, count };
    });
    byId("palette").replaceChildren(...this.slots.map(({ button }) => button));
    session.on("inventory", () => this.refresh());
    this.refresh();
  }

  get kind(): Kind | undefined {
    return this.kinds.at(this.chosen);
  }

  /** The chosen block, if the bag has one. */
  get held(): number | undefined {
    return this.kind && this.countOf(this.kind) > 0 ? this.kind.id : undefined;
  }

  choose(slot: number): void {
    if (slot < 0 || slot >= this.slots.length) return;
    [this.chosen, this.hasChosen] = [slot, true];
    this.slots[slot].button.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.refresh();
  }

  chooseNext(step: number): void {
    this.choose((this.chosen + step + this.slots.length) % this.slots.length);
  }

  chooseBlock(block: number | undefined): void {
    this.choose(this.kinds.findIndex(({ id }) => id === block));
  }

  private countOf({ id }: Kind): number {
    return this.session.inventory.get(id) ?? 0;
  }

  private refresh(): void {
    // Until the player picks, their hand holds something that they can place.
    if (!this.hasChosen && this.held === undefined) {
      this.chosen = Math.max(
        this.kinds.findIndex((kind) => this.countOf(kind) > 0),
        0,
      );
    }
    this.kinds.forEach((kind, slot) => {
      const { button, count } = this.slots[slot];
      count.textContent = COMPACT.format(this.countOf(kind));
      button.classList.toggle("empty", this.countOf(kind) === 0);
      button.setAttribute("aria-label", `${kind.name}, ${this.countOf(kind)} in the bag`);
      button.setAttribute("aria-checked", String(slot === this.chosen));
    });
    byId("held-name").textContent = this.kind ? `${this.kind.name} × ${this.countOf(this.kind)}` : "";
  }
}
