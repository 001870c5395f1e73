/** Up and down: jumping, crouching, diving, and flying where the place allows it, which two quick jumps start and end. */

import type { Session } from "@hexshard/sdk";
import { byId, showText } from "../dom.ts";
import { toast } from "../hud/messages.ts";

const DOUBLE_PRESS_MS = 300;

export class Flight {
  private isFlying = false;
  private isRising = false;
  private isSinking = false;
  private pressedAt = -Infinity;

  constructor(private readonly session: Session) {
    session.on("place", () => this.steer());
    session.on("ride", () => this.steer());
    session.on("tick", () => this.showButton());
    this.steer();
  }

  toggle(): void {
    if (!this.session.place.canFly) return toast("Flying is not allowed here.", "warning");
    this.isFlying = !this.isFlying;
    this.steer();
  }

  rise(isHeld: boolean): void {
    if (isHeld && !this.isRising && this.session.place.canFly) {
      const isDouble = performance.now() - this.pressedAt < DOUBLE_PRESS_MS;
      this.pressedAt = isDouble ? -Infinity : performance.now();
      if (isDouble) this.isFlying = !this.isFlying;
    }
    this.isRising = isHeld;
    this.steer();
  }

  sink(isHeld: boolean): void {
    this.isSinking = isHeld;
    this.steer();
  }

  private steer(): void {
    const { controls, place } = this.session;
    this.isFlying &&= place.canFly;
    controls.jump = this.isRising;
    controls.crouch = this.isSinking && !this.isFlying && !this.session.player.ride;
    controls.lift = this.isFlying ? Number(this.isRising) - Number(this.isSinking) : undefined;
    document.body.classList.toggle("can-fly", place.canFly);
    document.body.classList.toggle("flying", this.isFlying);
    byId("touch-crouch").ariaPressed = String(this.isSinking);
  }

  private showButton(): void {
    const stance = this.session.stance();
    // A button that is still down stays, so that it can be let up.
    const mayCrouch = this.session.mechanics().modes.crouchSpeed > 0 || this.isSinking;
    const label = stance === "swimming" || stance === "climbing" ? "Down" : mayCrouch ? "Crouch" : undefined;
    showText(byId("touch-crouch"), this.isFlying ? undefined : label);
  }
}
