/** Using the item in hand. The hand moves at the press, and the server says what came of it. */

import type { ItemType, Session } from "@hexshard/sdk";
import { toast } from "../hud/messages.ts";
import { labelOf } from "../kinds.ts";
import type { Figure } from "../scene/figure.ts";
import type { Sounds } from "./sounds.ts";
import type { Steering } from "./steering.ts";

const USUAL_COOLDOWN_S = 0.5;
/** A use that the server has not told of by then was turned down. */
const ANSWER_MS = 1000;

export class Trigger {
  /** The weapon that is being fired. */
  private firing: ItemType | undefined;
  /** When the hand moved for a use that the server has yet to tell of. */
  private anticipatedAt = -Infinity;
  private usedAt = -Infinity;

  constructor(
    private readonly session: Session,
    private readonly steering: Steering,
    private readonly figure: Figure,
    private readonly sounds: Sounds,
  ) {
    session.on("used", ({ entity, item }) => {
      if (entity !== session.player.id) return;
      if (performance.now() - this.anticipatedAt > ANSWER_MS) this.move(session.game.item(item));
      this.anticipatedAt = -Infinity;
    });
    session.on("tick", () => {
      const isPutAway = this.firing?.id !== session.held()?.item || session.player.health === 0;
      if (this.firing && isPutAway) this.release();
    });
  }

  /** A weapon's primary action goes on until the release. Any other happens once. */
  pull(item: ItemType, action: "primary" | "secondary"): void {
    const { session } = this;
    const isShot = action === "primary" && item.weapon !== undefined;
    if (isShot && this.lacksAmmo(item)) {
      this.sounds.play("click");
      const ammo = session.game.item(item.weapon?.ammo);
      return toast(`You have no ${ammo ? labelOf(session.game, ammo) : "ammunition"} left.`, "warning");
    }
    this.steering.startAiming();
    session.useItem(action);
    if (!isShot) return this.steering.stopAiming();
    this.firing = item;
    session.setTrigger("primary");
    const hasCooled = performance.now() - this.usedAt > (item.cooldown ?? USUAL_COOLDOWN_S) * 1000;
    if (!hasCooled || session.magazine()?.reloadMs) return;
    this.anticipatedAt = performance.now();
    this.move(item);
  }

  release(): void {
    this.firing = undefined;
    this.session.setTrigger(undefined);
    this.steering.stopAiming();
  }

  /** Says whether the item in hand has a magazine. */
  reload(): boolean {
    const item = this.session.game.item(this.session.held()?.item);
    if (!item?.weapon?.magazine) return false;
    if (!this.lacksAmmo(item)) this.session.useItem("reload");
    return true;
  }

  private lacksAmmo({ weapon }: ItemType): boolean {
    return weapon?.ammo !== undefined && !this.session.inventory.get(weapon.ammo);
  }

  private move(item: ItemType | undefined): void {
    this.usedAt = performance.now();
    this.figure.use(item);
    this.sounds.playUse(item);
  }
}
