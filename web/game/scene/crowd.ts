/** Everyone's figures, the player's own among them, and the shade at their feet. */

import type { Entity, Session, Vec3 } from "@hexshard/sdk";
import { Matrix4, Vector3 } from "three";
import { onHarm } from "../harm.ts";
import { Boxes } from "./boxes.ts";
import { Figure, type Posture } from "./figure.ts";
import { MOST_PARTS } from "./items.ts";
import { air, materials, SHADE } from "./materials.ts";
import type { Stage } from "./stage.ts";

/** The nearest ones are drawn. */
const MOST_FIGURES = 300;
const BOXES_PER_FIGURE = 17 + MOST_PARTS;
/** Any nearer, and the camera would be inside the figure. */
const NEAREST_M = 0.7;
const DOWN = { x: 0, y: -1, z: 0 };

export interface Sighting {
  entity: Entity;
  /** Relative to the floating origin. */
  feet: Vector3;
  distance: number;
}

export class Crowd {
  readonly own: Figure;
  private readonly figures = new WeakMap<Entity, Figure>();
  private readonly boxes = new Boxes(materials.box, (MOST_FIGURES + 1) * BOXES_PER_FIGURE);
  private readonly shades = new Boxes(materials.shade, MOST_FIGURES + 1);

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    this.own = new Figure(session.player.name);
    stage.scene.add(this.boxes.mesh, this.shades.mesh);
    const other = (id: number) => {
      const entity = session.entities.get(id);
      return entity?.isPlayer ? this.figureOf(entity) : undefined;
    };
    const anyone = (id: number) => (id === session.player.id ? this.own : other(id));
    // The player's own arm has moved already, without waiting for the server.
    session.on("swing", ({ attacker }) => other(attacker)?.use(undefined));
    session.on("used", ({ entity, item }) => other(entity)?.use(session.game.item(item)));
    session.on("digging", ({ entity, leftMs }) => {
      const digger = anyone(entity);
      if (digger) digger.digsUntil = performance.now() + leftMs;
    });
    onHarm(session, ({ victim }) => {
      const figure = anyone(victim);
      if (figure) figure.hurtAt = performance.now();
    });
  }

  /** `own` is absent in first person. Returns the others that were drawn, nearest first. */
  draw(now: number, seconds: number, own: Posture | undefined): Sighting[] {
    this.boxes.clear();
    this.shades.clear();
    const { faction, ride } = this.session.player;
    this.own.dress(faction?.colour);
    if (own) this.stand(this.own, { ...own, seatYaw: this.yawOf(ride?.vehicle, now) }, now);
    const waist = this.stage.camera.position.clone().sub({ x: 0, y: 1.4, z: 0 });
    const seen = [...this.session.entities.values()]
      .filter(({ isPlayer }) => isPlayer)
      .map((entity) => {
        const { position, yaw, pitch } = entity.pose(now);
        const feet = this.stage.local(position);
        return { entity, position, yaw, pitch, feet, distance: feet.distanceTo(waist) };
      })
      .filter(({ distance }) => distance > NEAREST_M && distance < air.fogEnd.value)
      .sort((a, b) => a.distance - b.distance)
      .slice(0, MOST_FIGURES);
    for (const { entity, position, yaw, pitch, feet } of seen) {
      const figure = this.figureOf(entity);
      figure.dress(entity.faction?.colour);
      figure.advance(position, entity.stance, entity.health === 0, seconds);
      this.stand(
        figure,
        { feet, yaw, pitch, held: entity.held, seatYaw: this.yawOf(entity.parent, now) },
        now,
      );
    }
    this.boxes.upload();
    this.shades.upload();
    return seen;
  }

  private yawOf(vehicle: number | undefined, now: number): number | undefined {
    return this.session.entities.get(vehicle ?? -1)?.pose(now).yaw;
  }

  private figureOf(entity: Entity): Figure {
    const figure = this.figures.get(entity) ?? new Figure(entity.name);
    this.figures.set(entity, figure);
    return figure;
  }

  private stand(figure: Figure, posture: Posture, now: number): void {
    figure.draw(this.boxes, posture, now, this.session.game);
    if (posture.seatYaw !== undefined) return;
    const above: Vec3 = new Vector3(0, 0.6, 0).add(posture.feet).sub(this.stage.world.position);
    const ground = this.session.blocks.raycast(above, DOWN, 4);
    if (!ground) return;
    const frame = new Matrix4()
      .makeRotationY(-posture.yaw)
      .setPosition(posture.feet.x, ground.position.y + 0.02, posture.feet.z);
    const width = 0.85 - ground.distance * 0.12;
    this.shades.add(frame, [0, 0, 0], [width * 0.75, 0.001, width], SHADE);
  }
}
