/** What the two main buttons do, by what is in the hand and under the crosshair. Refusals come as the session's events. */

import { BODY, type Box, type ItemType, type Session, variantFor, type Vec3 } from "@hexshard/sdk";
import { toast } from "../hud/messages.ts";
import type { Palette } from "../hud/palette.ts";
import type { Deed } from "../input/intents.ts";
import { boxesOf, holdsMountedWeapon, isRanged } from "../kinds.ts";
import type { View } from "../scene/view.ts";
import { Digger } from "./digger.ts";
import type { Sounds } from "./sounds.ts";
import type { Trigger } from "./trigger.ts";

const BUILD_REPEAT_MS = 280;
const TICK_MS = 50;
/** Blows are repeated this much slower than the server allows, so that none comes early. */
const COOLDOWN_SLACK_MS = 40;

function standsIn(feet: Vec3, height: number, cell: Vec3, { min, max }: Box): boolean {
  const overlaps = (axis: keyof Vec3, low: number, high: number) =>
    feet[axis] + low < cell[axis] + max[axis] - 0.001 && feet[axis] + high > cell[axis] + min[axis] + 0.001;
  const { halfWidth } = BODY;
  return (
    overlaps("x", -halfWidth, halfWidth) && overlaps("z", -halfWidth, halfWidth) && overlaps("y", 0, height)
  );
}

export class Deeds {
  private readonly digger: Digger;
  private repeater: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly session: Session,
    private readonly view: View,
    private readonly palette: Palette,
    private readonly trigger: Trigger,
    private readonly sounds: Sounds,
  ) {
    this.digger = new Digger(session, view, sounds);
  }

  hold(deed: Deed | undefined): void {
    this.letGo();
    if (deed !== "strike") this.digger.stop();
    if (!deed) return;
    const { item } = this.palette.held;
    // A fight that the foe steps out of must not turn into digging.
    const mayDig = !this.view.gaze.foe();
    if (item && (deed === "place" || !this.servesAsHand(item, mayDig))) {
      const isFree = !this.session.player.ride || holdsMountedWeapon(this.session);
      if (this.canAct && isFree) this.trigger.pull(item, deed === "strike" ? "primary" : "secondary");
      return;
    }
    const act = () => {
      if (this.palette.held.item?.id !== item?.id) return this.hold(undefined);
      if (!this.canAct || this.session.player.ride) return;
      this.view.crowd.own.swungAt = performance.now();
      if (deed === "place") this.place();
      else this.strike(mayDig);
    };
    act();
    const fightRepeatMs = this.session.game.combat.cooldownTicks * TICK_MS + COOLDOWN_SLACK_MS;
    this.repeater = setInterval(act, deed === "strike" && !mayDig ? fightRepeatMs : BUILD_REPEAT_MS);
  }

  /** For a button that cannot be held down. Digging goes on until the block is dug or the player looks away. */
  click(deed: Deed): void {
    this.hold(deed);
    this.letGo();
  }

  private get canAct(): boolean {
    return this.session.player.health > 0 && this.session.status.state !== "closed";
  }

  /** A tool digs, and one that is no weapon strikes as a fist does. */
  private servesAsHand(item: ItemType, mayDig: boolean): boolean {
    if (!item.tool || isRanged(item) || this.session.player.ride) return false;
    return mayDig ? this.view.gaze.block() !== undefined : !item.weapon;
  }

  private letGo(): void {
    clearInterval(this.repeater);
    this.trigger.release();
  }

  private strike(mayDig: boolean): void {
    const hit = mayDig ? this.view.gaze.block() : undefined;
    if (hit) return this.digger.dig(hit);
    this.sounds.play("swing");
    this.session.swing();
  }

  private place(): void {
    const { session, view } = this;
    const [hit, type] = [view.gaze.block(), this.palette.held.block];
    if (!hit) return;
    const cell = { x: hit.cell.x + hit.normal.x, y: hit.cell.y + hit.normal.y, z: hit.cell.z + hit.normal.z };
    // The server would refuse these two as well, but only after the predicted block had shown.
    if (!type) return toast("You hold no block. Dig some up, or pick another.", "warning");
    // A door, a window or a ladder that is built upwards stays in one plane.
    const isStacked = hit.normal.y !== 0 && session.game.block(hit.block)?.id === type.id;
    const isThin = type.shape === "door" || type.shape === "panel";
    const block = isStacked && isThin ? hit.block : variantFor(type, view.gaze.yaw, hit);
    const height = session.eye().y - session.renderPosition().y + BODY.height - BODY.eyeHeight;
    const isInTheWay = (box: Box) => standsIn(session.player.position, height, cell, box);
    if (type.nature === "solid" && boxesOf(block, session.game).some(isInTheWay)) {
      return toast("You are standing there.", "warning");
    }
    void session.placeBlock(cell, block);
    this.sounds.playEdit("place", block);
  }
}
