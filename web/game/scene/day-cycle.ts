/** Keeps the shaders' light at the game's time of day. */

import type { Session } from "@hexshard/sdk";
import { type Daylight, daylightAt, easeHour } from "./daylight.ts";
import { air, enableInShaders } from "./materials.ts";

export class DayCycle {
  private hour: number | undefined;

  constructor(private readonly session: Session) {}

  update(now: number, seconds: number): void {
    const { sky } = this.session.game.presentation;
    const wanted = this.session.timeOfDay(now);
    this.hour =
      wanted === undefined ? undefined : easeHour(this.hour ?? wanted, wanted, sky.dayLength, seconds);
    if (wanted !== undefined) enableInShaders("NIGHT");
    for (const [name, value] of Object.entries(daylightAt(this.hour, sky))) {
      air[name as keyof Daylight].value = value;
    }
  }
}
