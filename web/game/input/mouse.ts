/** The mouse: captured where the browser allows it, and otherwise dragged to look and clicked to act. */

import { isDialogOpen, usesTouch } from "../dom.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Intents } from "./intents.ts";
import { bindings } from "./keys.ts";

const CAPTURED_RADIANS_PER_PX = 0.0022;
const DRAGGED_RADIANS_PER_PX = 0.005;
/** A press that moves less than this is a click. */
const CLICK_SLOP_PX = 5;
const WHEEL_PAUSE_MS = 80;
/** Left and right. The others act at once, captured or not. */
const DRAGGING_BUTTONS = [0, 2];
const HISTORY_BUTTONS = [3, 4];

export class Mouse {
  private draggedPx: number | undefined;
  private canCapture = false;
  private wheeledAt = 0;
  /** The last single click fell on something in front of the world. */
  private beganElsewhere = false;
  /** The page itself is ending the capture. */
  private isFreeing = false;

  constructor(
    private readonly surface: HTMLElement,
    private readonly dispatcher: Dispatcher,
    private readonly intents: Intents,
  ) {
    addEventListener(
      "mousedown",
      ({ detail, target }) => {
        if (detail <= 1) this.beganElsewhere = target !== surface;
      },
      { capture: true },
    );
    surface.addEventListener("mousedown", (event) => this.press(event));
    addEventListener("mousemove", (event) => this.move(event));
    addEventListener("mouseup", (event) => void this.release(event));
    surface.addEventListener("wheel", (event) => this.wheel(event), { passive: true });
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    document.addEventListener("pointerlockchange", () => {
      this.canCapture ||= this.isCaptured;
      // A capture is granted late, and a dialog may have opened since it was asked for.
      if (this.isCaptured && isDialogOpen()) return this.free();
      // The browser keeps the Escape that ends a capture to itself.
      if (!this.isCaptured && !this.isFreeing && !isDialogOpen()) intents.openMenu();
      this.isFreeing = false;
    });
  }

  get isCaptured(): boolean {
    return document.pointerLockElement === this.surface;
  }

  /** Resolves to whether the browser agreed. */
  async capture(): Promise<boolean> {
    if (usesTouch() || isDialogOpen()) return false;
    try {
      await this.surface.requestPointerLock();
      return true;
    } catch {
      return false;
    }
  }

  /** Gives the pointer back without opening the menu. */
  free(): void {
    if (!this.isCaptured) return;
    this.isFreeing = true;
    document.exitPointerLock();
  }

  private press(event: MouseEvent): void {
    // A double click on a button that closes its dialog must not dig.
    if (event.detail === 2 && this.beganElsewhere) return;
    const drags = DRAGGING_BUTTONS.includes(event.button);
    if (!drags) event.preventDefault();
    if (drags && !this.isCaptured) this.draggedPx = 0;
    else this.dispatcher.press(`Mouse${event.button}`);
  }

  private move({ movementX, movementY }: MouseEvent): void {
    if (isDialogOpen()) return;
    if (this.draggedPx !== undefined) this.draggedPx += Math.hypot(movementX, movementY);
    else if (!this.isCaptured) return;
    const rate = this.isCaptured ? CAPTURED_RADIANS_PER_PX : DRAGGED_RADIANS_PER_PX;
    this.intents.turn(movementX * rate, -movementY * rate);
  }

  private async release(event: MouseEvent): Promise<void> {
    const input = `Mouse${event.button}`;
    // Otherwise the browser would leave the page.
    if (HISTORY_BUTTONS.includes(event.button) && bindings.actionsOn(input).length > 0)
      event.preventDefault();
    this.dispatcher.release(input);
    if (this.draggedPx === undefined || !DRAGGING_BUTTONS.includes(event.button)) return;
    const isClick = this.draggedPx < CLICK_SLOP_PX && !isDialogOpen();
    this.draggedPx = undefined;
    // Where capturing works, a refusal is only the pause that browsers make after Escape.
    if (isClick && !(await this.capture()) && !this.canCapture) this.dispatcher.click(input);
  }

  private wheel({ deltaY, timeStamp }: WheelEvent): void {
    if (deltaY === 0 || timeStamp - this.wheeledAt < WHEEL_PAUSE_MS) return;
    this.wheeledAt = timeStamp;
    this.dispatcher.click(deltaY > 0 ? "WheelDown" : "WheelUp");
  }
}
