/**
 * Turns where the player looks and walks into the session's controls. A shot leaves the eye, and the camera may be
 * elsewhere, so while an item is in use the body turns to the point under the crosshair and walks on as before.
 */

import type { Session } from "@hexshard/sdk";
import type { Gaze } from "../scene/gaze.ts";

/** Twice in each step. */
const AIM_EVERY_MS = 25;
/** Long enough for the step that carries a short press. */
const AIM_AFTER_MS = 150;

export class Steering {
  private walking = { forward: 0, right: 0, run: false };
  private aimsUntil = 0;
  private aimer: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly session: Session,
    private readonly gaze: Gaze,
  ) {}

  walk(forward: number, right: number, run: boolean): void {
    this.walking = { forward, right, run };
    this.stride();
  }

  startAiming(): void {
    this.aimsUntil = Infinity;
    this.aimer ??= setInterval(() => this.aim(), AIM_EVERY_MS);
    this.aim();
  }

  stopAiming(): void {
    this.aimsUntil = Math.min(this.aimsUntil, performance.now() + AIM_AFTER_MS);
  }

  private aim(): void {
    if (performance.now() < this.aimsUntil) {
      this.gaze.converge();
    } else {
      clearInterval(this.aimer);
      this.aimer = undefined;
      this.gaze.straighten();
    }
    this.stride();
  }

  private stride(): void {
    const { controls, entities, player } = this.session;
    const { forward, right, run } = this.walking;
    const hasWheel = entities.get(player.ride?.vehicle ?? -1)?.type?.drive === "vehicle";
    const turn = hasWheel ? 0 : this.gaze.bodyTurn;
    // Each axis ends at 1, which would bend a turned diagonal.
    const length = turn === 0 ? 1 : Math.max(Math.hypot(forward, right), 1);
    const [cos, sin] = [Math.cos(turn) / length, Math.sin(turn) / length];
    Object.assign(controls, {
      forward: forward * cos + right * sin,
      right: right * cos - forward * sin,
      run,
    });
  }
}
