/** What a player can ask for, whichever device they use. */

import type { Command } from "@hexshard/sdk";

/** With an item in hand, they are its primary and secondary actions. */
export type Deed = "strike" | "place";

export interface Intents {
  /** Each from -1 to 1. */
  walk(forward: number, right: number, run: boolean): void;
  jump(isHeld: boolean): void;
  /** Crouches, or goes down while flying, swimming or climbing. */
  sink(isHeld: boolean): void;
  switchFlight(): void;
  /** In radians. */
  turn(right: number, up: number): void;
  /** Does the deed now and again while it is held. `undefined` lets go. */
  hold(deed: Deed | undefined): void;
  /** Does the deed once, for a button that cannot be held. */
  click(deed: Deed): void;
  /** Says whether the item in hand has a magazine. */
  reload(): boolean;
  /** Uses what is looked at, or gets out of the vehicle. */
  use(): void;
  isRiding(): boolean;
  choose(slot: number): void;
  chooseNext(step: number): void;
  /** Takes in hand the next of the items that have no slot or are not made for the hand. */
  chooseOther(): void;
  chooseTarget(): void;
  switchView(): void;
  switchDetails(): void;
  switchMap(): void;
  openChat(text: string): void;
  openMenu(): void;
  openZones(): void;
  /** Only in a world that has a leaderboard. */
  openScores(): void;
  openOrders(): void;
  openInventory(): void;
  openHelp(): void;
  /** Frees the mouse, and moves the focus into the game's HUD parts. */
  focusHud(): void;
  /** The player is back at the controls. */
  resume(): void;
  run(command: Command): void;
}
