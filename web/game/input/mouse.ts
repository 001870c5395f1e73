/** The mouse: captured where the browser allows it, and otherwise dragged to look and clicked to act. */

import { isDialogOpen } from "../dom.ts";
import type { Deed, Intents } from "./intents.ts";

const CAPTURED_RADIANS_PER_PX = 0.0022;
const DRAGGED_RADIANS_PER_PX = 0.005;
/** A press that moves less than this is a click. */
const CLICK_SLOP_PX = 5;
const WHEEL_PAUSE_MS = 80;
const DEEDS: (Deed | undefined)[] = ["strike", undefined, "place"];

export class Mouse {
  private draggedPx: number | undefined;
  private canCapture = false;
  private wheeledAt = 0;
  /** The last single click fell on something in front of the world. */
  private beganElsewhere = false;

  constructor(
    private readonly surface: HTMLElement,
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
      // The browser keeps the Escape that ends a capture to itself.
      if (!this.isCaptured) intents.openMenu();
    });
  }

  get isCaptured(): boolean {
    return document.pointerLockElement === this.surface;
  }

  /** Resolves to whether the browser agreed. */
  async capture(): Promise<boolean> {
    if (document.body.classList.contains("touch")) return false;
    try {
      await this.surface.requestPointerLock();
      return true;
    } catch {
      return false;
    }
  }

  private press(event: MouseEvent): void {
    // A double click on a button that closes its dialog must not dig.
    if (event.detail === 2 && this.beganElsewhere) return;
    if (event.button === 1) {
      event.preventDefault();
      if (!this.intents.reload()) this.intents.chooseTarget();
    } else if (this.isCaptured) {
      this.intents.hold(DEEDS[event.button]);
    } else {
      this.draggedPx = 0;
    }
  }

  private move({ movementX, movementY }: MouseEvent): void {
    if (isDialogOpen()) return;
    if (this.draggedPx !== undefined) this.draggedPx += Math.hypot(movementX, movementY);
    else if (!this.isCaptured) return;
    const rate = this.isCaptured ? CAPTURED_RADIANS_PER_PX : DRAGGED_RADIANS_PER_PX;
    this.intents.turn(movementX * rate, -movementY * rate);
  }

  private async release({ button }: MouseEvent): Promise<void> {
    const isClick = this.draggedPx !== undefined && this.draggedPx < CLICK_SLOP_PX && !isDialogOpen();
    this.draggedPx = undefined;
    // Where capturing works, a refusal is only the pause that browsers make after Escape.
    const deed = isClick && !(await this.capture()) && !this.canCapture ? DEEDS[button] : undefined;
    if (deed) this.intents.click(deed);
    else if (button !== 1) this.intents.hold(undefined);
  }

  private wheel({ deltaY, timeStamp }: WheelEvent): void {
    if (deltaY === 0 || timeStamp - this.wheeledAt < WHEEL_PAUSE_MS) return;
    this.wheeledAt = timeStamp;
    this.intents.chooseNext(Math.sign(deltaY));
  }
}
