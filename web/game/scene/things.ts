/** Draws every entity that is not a player: its kind's model or a box, and its faction's flag. */

import type { Client, EntityType, Session, Vec3 } from "@hexshard/sdk";
import { Color, Matrix4 } from "three";
import { Boxes } from "./boxes.ts";
import { air, materials, SHADE } from "./materials.ts";
import { Models, MOST_THINGS } from "./models.ts";
import { frameOf } from "./placement.ts";
import type { Stage } from "./stage.ts";

const POLE = new Color(0x3a3f4a);
const NO_FACTION = 0xffffff;

export class Things {
  private readonly models: Models;
  private readonly boxes = new Boxes(materials.box, MOST_THINGS * 3);
  private readonly shades = new Boxes(materials.shade, MOST_THINGS);
  private readonly frame = new Matrix4();
  private readonly colour = new Color();

  constructor(
    client: Client,
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    this.models = new Models(client, session, stage.scene);
    stage.scene.add(this.boxes.mesh, this.shades.mesh);
  }

  draw(now: number): void {
    const lists = [this.boxes, this.shades, ...this.models.all];
    for (const list of lists) list.clear();
    for (const entity of this.session.entities.values()) {
      const { type, faction } = entity;
      if (!type) continue;
      const pose = entity.pose(now);
      const floor = this.stage.local(pose.position);
      if (floor.distanceTo(this.stage.camera.position) > air.fogEnd.value + type.size.x) continue;
      this.frame.copy(frameOf(pose, floor, type.size.y));
      this.drawBody(type, faction?.colour ?? NO_FACTION);
      if (faction) this.drawFlag(type, faction.colour, now);
      // The second column is the box's own up.
      if (this.frame.elements[5] > 0.999 && this.isOnGround(pose.position)) {
        this.shades.add(this.frame, [0, 0.03, 0], [type.size.x + 0.2, 0.001, type.size.z + 0.2], SHADE);
      }
    }
    for (const list of lists) list.upload();
  }

  private isOnGround({ x, y, z }: Vec3): boolean {
    const isLevel = Math.abs(y - Math.round(y * 2) / 2) < 0.1;
    return (
      isLevel && this.session.blocks.raycast({ x, y: y + 0.1, z }, { x: 0, y: -1, z: 0 }, 0.25) !== undefined
    );
  }

  private drawBody({ model, colour, size: { x, y, z } }: EntityType, tint: number): void {
    const instances = model === undefined ? undefined : this.models.get(model);
    (instances ?? this.boxes).add(
      this.frame,
      [0, y / 2, 0],
      [x, y, z],
      this.colour.set(instances ? tint : colour),
    );
  }

  /** Its pole stands on the floor of the box, or above the wheels, as the model need not reach the top of any corner. */
  private drawFlag({ size: { x, y, z }, topSpeed }: EntityType, colour: number, now: number): void {
    const width = Math.min(y * 0.3, 1.2);
    const [height, thickness] = [y + width, width * 0.08];
    const [back, side] = [-x / 2 + thickness, -z / 2 + thickness];
    const foot = topSpeed > 0 ? y / 3 : 0;
    this.boxes.add(
      this.frame,
      [back, (foot + height) / 2, side],
      [thickness, height - foot, thickness],
      POLE,
    );
    const cloth = new Matrix4()
      .makeRotationY(0.6 + Math.sin(now / 400) * 0.2)
      .setPosition(back, height - width / 3, side)
      .premultiply(this.frame);
    this.boxes.add(cloth, [-width / 2, 0, 0], [width, width * 0.62, thickness / 2], this.colour.set(colour));
  }
}
