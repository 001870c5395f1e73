/** Draws every entity that is not a player: its model or a box, and its faction's flag. */

import type { Entity, EntityType, Session, Vec3 } from "@hexshard/sdk";
import { Color, Matrix4, Vector3 } from "three";
import { Boxes } from "./boxes.ts";
import { air, materials, SHADE } from "./materials.ts";
import type { Actors } from "./models/actors.ts";
import type { Models } from "./models/library.ts";
import { frameOf, ViewFrustum } from "./placement.ts";
import type { Stage } from "./stage.ts";
import type { Sighting } from "./tags.ts";

/** The nearest ones are drawn. */
const MOST_THINGS = 2000;
const POLE = new Color(0x3a3f4a);
const NO_FACTION = 0xffffff;

export class Things {
  private readonly boxes = new Boxes(materials.box, MOST_THINGS * 3);
  private readonly shades = new Boxes(materials.shade, MOST_THINGS);
  private readonly frame = new Matrix4();
  private readonly colour = new Color();

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
    private readonly models: Models,
    private readonly actors: Actors,
  ) {
    stage.scene.add(this.boxes.mesh, this.shades.mesh);
  }

  /** Returns those that were drawn and have a label. */
  draw(now: number, seconds: number): Sighting[] {
    const { session, stage } = this;
    const frustum = new ViewFrustum(stage.camera);
    const seen = [];
    for (const entity of session.entities.values()) {
      const { type } = entity;
      if (!type) continue;
      const [pose, look] = [entity.pose(now), session.game.presentation.modelOf(entity)];
      if (look) this.actors.of(entity).follow(pose.position, pose.yaw, seconds, session.blocks);
      const feet = stage.local(pose.position);
      const [distance, height] = [feet.distanceTo(stage.camera.position), look?.height ?? type.size.y];
      const length = Math.max(type.size.x, type.size.z, height);
      // A model keeps its proportions, so it may be much longer than its box.
      const reach = length * (look ? 3 : 1.5);
      if (distance > air.fogEnd.value + type.size.x || !frustum.reaches(feet, reach)) continue;
      seen.push({ entity, type, pose, feet, distance, top: height + 0.15 });
    }
    seen.sort((a, b) => a.distance - b.distance).splice(MOST_THINGS);

    this.boxes.clear();
    this.shades.clear();
    for (const { entity, type, pose, feet } of seen) {
      this.frame.copy(frameOf(pose, feet, type.size.y));
      this.drawBody(entity, type, now);
      if (entity.faction) this.drawFlag(type, entity.faction.colour, now);
      // The second column is the box's own up.
      if (this.frame.elements[5] > 0.999 && this.isOnGround(pose.position)) {
        this.shades.add(this.frame, [0, 0.03, 0], [type.size.x + 0.2, 0.001, type.size.z + 0.2], SHADE);
      }
    }
    this.boxes.upload();
    this.shades.upload();
    return seen.filter(({ entity }) => entity.label);
  }

  private isOnGround({ x, y, z }: Vec3): boolean {
    const isLevel = Math.abs(y - Math.round(y * 2) / 2) < 0.1;
    return (
      isLevel && this.session.blocks.raycast({ x, y: y + 0.1, z }, { x: 0, y: -1, z: 0 }, 0.25) !== undefined
    );
  }

  private drawBody(entity: Entity, type: EntityType, now: number): void {
    const { x, y, z } = type.size;
    const look = this.session.game.presentation.modelOf(entity);
    const model = look ? this.models.get(look) : type.model && this.models.ofKind(type.model);
    if (!model) return this.boxes.add(this.frame, [0, y / 2, 0], [x, y, z], this.colour.set(type.colour));
    const tint = this.colour.set(entity.faction?.colour ?? NO_FACTION);
    if (look) {
      const { stance, animation: loop, health, parent } = entity;
      const [isDead, isSeated] = [type.maxHealth > 0 && health === 0, parent !== undefined];
      const role = { look, height: y, isPlayer: false, stance, loop, isDead, isSeated, tint };
      this.actors.of(entity).draw(model, this.frame, role, now);
      return;
    }
    const stretch = new Vector3(x, y, z).divide(model.size);
    const filling = new Matrix4().scale(stretch).setPosition(0, -model.shape.bounds.min.y * stretch.y, 0);
    model.add(filling.premultiply(this.frame), { tint });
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
