/** Lets the player draw a box by marking two opposite corners with the crosshair. */

import type { Session, Vec3 } from "@hexshard/sdk";
import { byId, showText, usesTouch } from "../dom.ts";
import type { Deed } from "../input/intents.ts";
import { keyName } from "../input/keys.ts";
import type { View } from "../scene/view.ts";
import { type Box, boxBetween } from "../sub-zones.ts";

/** Two corners on one level mark out ground, which needs room above it. */
const HEADROOM = 8;

export class Corners {
  private drawing: { first?: Vec3; finish(box: Box | undefined): void } | undefined;

  constructor(
    private readonly session: Session,
    private readonly view: View,
  ) {
    session.on("tick", () => this.drawing && this.show());
    session.on("travel", () => this.finish(undefined));
  }

  get isDrawing(): boolean {
    return this.drawing !== undefined;
  }

  draw(): Promise<Box | undefined> {
    this.finish(undefined);
    return new Promise((finish) => (this.drawing = { finish }));
  }

  /** Placing marks a corner, and striking gives up. */
  act(deed: Deed): void {
    if (deed === "strike") this.finish(undefined);
    else if (this.drawing?.first) this.finish(this.box());
    else if (this.drawing) this.drawing.first = this.inside(this.view.gaze.spot());
  }

  private finish(box: Box | undefined): void {
    this.drawing?.finish(box);
    this.drawing = this.view.outlines.draft = undefined;
    showText(byId("drawing"), undefined);
  }

  private inside(cell: Vec3): Vec3 {
    const { place } = this.session;
    if (place.kind !== "owned") return cell;
    const along = (axis: keyof Vec3) => Math.max(Math.min(cell[axis], place.size[axis] - 1), 0);
    return { x: along("x"), y: along("y"), z: along("z") };
  }

  private box(): Box {
    const [first, spot] = [this.drawing?.first, this.inside(this.view.gaze.spot())];
    if (!first) return { min: spot, max: spot };
    return boxBetween(first, first.y === spot.y ? this.inside({ ...spot, y: spot.y + HEADROOM - 1 }) : spot);
  }

  private show(): void {
    this.view.outlines.draft = this.box();
    const [mark, quit] = usesTouch()
      ? ["Place", "Hit"]
      : [keyName("place") ?? "Placing", keyName("strike") ?? "Hitting"];
    const corner = this.drawing?.first ? "opposite" : "first";
    showText(byId("drawing"), `Aim at the ${corner} corner. ${mark} marks it. ${quit} gives up.`);
  }
}
