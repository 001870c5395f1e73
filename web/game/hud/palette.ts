/** The row of blocks to build with: with the bag's counts in a world, and with any colour in an owned zone. */

import { blockOfColour, colourOfBlock, type Session } from "@hexshard/sdk";
import { byId, make } from "../dom.ts";
import { cssColour, type Kind, kindOf } from "../kinds.ts";

const KEYS = "1234567890-=";
const COMPACT = new Intl.NumberFormat("en", {
  notation: "compact",
  roundingMode: "floor",
} as Intl.NumberFormatOptions);
const FIRST_PAINT = 0x31a5de;

export class Palette {
  private readonly slots: { button: HTMLElement; cube: HTMLElement; count: HTMLElement }[];
  /** The last slot's block. */
  private paint = blockOfColour(FIRST_PAINT);
  private chosen = 0;
  private hasChosen = false;

  constructor(
    private readonly session: Session,
    private readonly carried: readonly Kind[],
  ) {
    this.slots = Array.from({ length: carried.length + 1 }, (_, slot) => {
      const [cube, count] = [make("span", "cube"), make("span", "count")];
      const button = make("button", "slot", make("span", "key desk-only", KEYS[slot] ?? ""), cube, count);
      button.setAttribute("role", "radio");
      // Unlike a click, this comes even while another finger is on the stick.
      button.addEventListener("pointerdown", () => this.choose(slot));
      button.addEventListener("click", () => this.choose(slot));
      return { button, cube, count };
    });
    byId("palette").replaceChildren(...this.slots.map(({ button }) => button), this.picker());
    session.on("inventory", () => this.refresh());
    session.on("travel", () => this.refresh());
    this.refresh();
  }

  get kind(): Kind | undefined {
    return this.kinds.at(this.chosen);
  }

  /** The chosen block, if there is one to place. */
  get held(): number | undefined {
    return this.kind && this.countOf(this.kind) > 0 ? this.kind.id : undefined;
  }

  choose(slot: number): void {
    if (slot < 0 || slot >= this.kinds.length) return;
    [this.chosen, this.hasChosen] = [slot, true];
    this.slots[slot].button.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.refresh();
  }

  chooseNext(step: number): void {
    this.choose((this.chosen + step + this.kinds.length) % this.kinds.length);
  }

  chooseBlock(block: number | undefined): void {
    if (block !== undefined && colourOfBlock(block) !== undefined) this.paint = block;
    this.choose(this.kinds.findIndex(({ id }) => id === block));
  }

  private get isFree(): boolean {
    return this.session.place.kind === "owned";
  }

  private get kinds(): readonly Kind[] {
    const paint = this.isFree ? kindOf(this.paint, []) : undefined;
    return paint ? [...this.carried, paint] : this.carried;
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

  private countOf({ id }: Kind): number {
    return this.isFree ? Infinity : (this.session.inventory.get(id) ?? 0);
  }

  private refresh(): void {
    const { kinds, isFree } = this;
    // Until the player picks, their hand holds something that they can place.
    if (!this.kind || (!this.hasChosen && this.held === undefined)) {
      this.chosen = Math.max(
        kinds.findIndex((kind) => this.countOf(kind) > 0),
        0,
      );
    }
    this.slots.forEach(({ button, cube, count }, slot) => {
      const kind = kinds.at(slot);
      button.hidden = !kind;
      if (!kind) return;
      button.title = kind.name;
      cube.style.setProperty("--colour", cssColour(kind.colour));
      count.textContent = isFree ? "" : COMPACT.format(this.countOf(kind));
      button.classList.toggle("empty", this.countOf(kind) === 0);
      button.setAttribute(
        "aria-label",
        isFree ? kind.name : `${kind.name}, ${this.countOf(kind)} in the bag`,
      );
      button.setAttribute("aria-checked", String(slot === this.chosen));
    });
    const { kind } = this;
    byId("held-name").textContent = kind ? kind.name + (isFree ? "" : ` × ${this.countOf(kind)}`) : "";
  }
}
