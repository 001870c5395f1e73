/** Every player, this one among them: their model or a stock figure, what they hold, and the shade at their feet. */

import {
  BODY,
  type Character,
  type Entity,
  type ModelLook,
  type Session,
  type Stance,
  type Vec3,
} from "@hexshard/sdk";
import { Color, Euler, Matrix4, Vector3 } from "three";
import { onHarm } from "../harm.ts";
import { isRanged } from "../kinds.ts";
import { Boxes } from "./boxes.ts";
import { Figure, type Posture } from "./figure.ts";
import { drawItem, MOST_PARTS } from "./items.ts";
import { air, materials, SHADE } from "./materials.ts";
import type { Actor } from "./models/actor.ts";
import type { Actors } from "./models/actors.ts";
import type { Models } from "./models/library.ts";
import { ViewFrustum } from "./placement.ts";
import type { Stage } from "./stage.ts";
import type { Sighting } from "./tags.ts";

/** The nearest ones are drawn. A stock figure costs the CPU more than a model does. */
const [MOST_PLAYERS, MOST_FIGURES, MOST_SHADES] = [1000, 300, 300];
const BOXES_PER_FIGURE = 17;
/** Any nearer, and the camera would be inside the figure. */
const NEAREST_M = 0.7;
const DOWN = { x: 0, y: -1, z: 0 };
const BADGE_M = 0.14;
const BADGE_TILT = new Matrix4().makeRotationFromEuler(new Euler(Math.atan(-Math.SQRT1_2), 0, Math.PI / 4));

/** One player in one frame. */
interface Appearance {
  character: Character & { health: number };
  figure: Figure;
  actor: Actor;
  look: ModelLook | undefined;
  posture: Posture;
  stance: Stance;
}

export class Crowd {
  readonly own: Figure;
  private readonly figures = new WeakMap<Entity, Figure>();
  private readonly boxes = new Boxes(
    materials.box,
    MOST_FIGURES * BOXES_PER_FIGURE + (MOST_PLAYERS + 1) * (MOST_PARTS + 1),
  );
  private readonly shades = new Boxes(materials.shade, MOST_SHADES);
  private readonly colour = new Color();
  private drawn = { figures: 0, players: 0 };

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
    private readonly models: Models,
    private readonly actors: Actors,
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

  /** `own` is absent in first person. Returns the others that were drawn. */
  draw(now: number, seconds: number, own: Posture | undefined): Sighting[] {
    this.boxes.clear();
    this.shades.clear();
    this.drawn = { figures: 0, players: 0 };
    this.own.dress(this.session.player.faction?.colour);
    if (own) this.drawOwn(own, now, seconds);
    const sightings = this.othersInView(now, seconds).flatMap(({ entity, pose, look, feet, distance }) => {
      const { held, stance, parent } = entity;
      const posture = { feet, yaw: pose.yaw, pitch: pose.pitch, held, seatYaw: this.yawOf(parent, now) };
      const [figure, actor] = [this.figureOf(entity), this.actors.of(entity)];
      const top = this.stand({ character: entity, figure, actor, look, posture, stance }, now);
      return top === undefined ? [] : { entity, feet, distance, top };
    });
    this.boxes.upload();
    this.shades.upload();
    return sightings;
  }

  private drawOwn(own: Posture, now: number, seconds: number): void {
    const { session } = this;
    const [character, actor] = [session.player, this.actors.own];
    actor.follow(own.feet.clone().sub(this.stage.world.position), own.yaw, seconds, session.blocks);
    actor.strike(this.own.attackedAt);
    const posture = { ...own, seatYaw: this.yawOf(character.ride?.vehicle, now) };
    const look = session.game.presentation.modelOf(character);
    this.stand({ character, figure: this.own, actor, look, posture, stance: session.stance() }, now);
  }

  /** Nearest first. Those out of view are moved on too, so that they are in stride when they come into it. */
  private othersInView(now: number, seconds: number) {
    const { session, stage } = this;
    const waist = stage.camera.position.clone().sub({ x: 0, y: 1.4, z: 0 });
    const frustum = new ViewFrustum(stage.camera);
    const seen = [];
    for (const entity of session.entities.values()) {
      if (!entity.isPlayer) continue;
      const [pose, look] = [entity.pose(now), session.game.presentation.modelOf(entity)];
      this.figureOf(entity).advance(pose.position, entity.stance, entity.health === 0, seconds);
      if (look) this.actors.of(entity).follow(pose.position, pose.yaw, seconds, session.blocks);
      const feet = stage.local(pose.position);
      const distance = feet.distanceTo(waist);
      const isInRange = distance > NEAREST_M && distance < air.fogEnd.value;
      if (isInRange && frustum.reaches(feet, 1 + (look?.height ?? BODY.height) * 1.2)) {
        seen.push({ entity, pose, look, feet, distance });
      }
    }
    return seen.sort((a, b) => a.distance - b.distance).slice(0, MOST_PLAYERS);
  }

  private yawOf(vehicle: number | undefined, now: number): number | undefined {
    return this.session.entities.get(vehicle ?? -1)?.pose(now).yaw;
  }

  private figureOf(entity: Entity): Figure {
    const figure = this.figures.get(entity) ?? new Figure(entity.name);
    this.figures.set(entity, figure);
    return figure;
  }

  /** Returns how far above the feet their tag goes, or undefined if there was no room to draw them. */
  private stand(
    { character, figure, actor, look, posture, stance }: Appearance,
    now: number,
  ): number | undefined {
    const { game } = this.session;
    const { feet, yaw, pitch, held, seatYaw } = posture;
    const [isDead, isSeated] = [character.health === 0, seatYaw !== undefined];
    const model = look && this.models.get(look);
    const height = (model && look.height) ?? BODY.height;
    const isLow = isSeated || stance === "crouching";
    let top = isDead ? 0.7 : height * (isLow ? (model ? 0.85 : 0.75) : 1) + 0.15;
    let hand: Matrix4 | undefined;
    if (model) {
      const tint = this.colour.set(character.faction?.colour ?? 0xffffff);
      const [loop, isHolding] = [character.animation, held !== undefined];
      const role = { look, height, isPlayer: true, stance, loop, isDead, isSeated, isHolding, tint };
      hand = actor.draw(model, new Matrix4().makeRotationY(-(seatYaw ?? yaw)).setPosition(feet), role, now);
      // A model has no clip for aiming, so a gun turns in its hand to point where it will shoot.
      if (hand && !isDead && isRanged(game.item(held))) {
        hand = new Matrix4().makeRotationFromEuler(new Euler(0, -yaw, pitch, "YXZ")).copyPosition(hand);
      }
      if (!isDead && this.needsBadge(character, look)) top += this.drawBadge(feet, top, tint, now);
    } else {
      if (this.drawn.figures++ >= MOST_FIGURES) return undefined;
      figure.dress(character.faction?.colour);
      hand = figure.draw(this.boxes, posture, now, game);
    }
    if (hand && held !== undefined) drawItem(this.boxes, this.models, hand, held, game);
    if (!isSeated && this.drawn.players++ < MOST_SHADES) this.drawShade(posture);
    return top;
  }

  /** Whether they are in a faction, and their model does not say which. */
  private needsBadge({ faction, model }: Character, look: ModelLook): boolean {
    if (!faction) return false;
    const { factions, presentation } = this.session.game;
    const wearsIt = (other: Character["faction"]) =>
      other !== faction && presentation.modelOf({ faction: other, model: undefined }) === look;
    return model !== undefined || look === presentation.player || factions.some(wearsIt);
  }

  /** A turning gem over the head. Returns the height that it takes. */
  private drawBadge(feet: Vector3, top: number, colour: Color, now: number): number {
    const frame = new Matrix4()
      .makeRotationY(now / 700)
      .setPosition(feet.x, feet.y + top + BADGE_M / 2, feet.z);
    this.boxes.add(frame.multiply(BADGE_TILT), [0, 0, 0], [BADGE_M, BADGE_M, BADGE_M], colour);
    return BADGE_M * 1.7;
  }

  private drawShade({ feet, yaw }: Posture): void {
    const above: Vec3 = new Vector3(0, 0.6, 0).add(feet).sub(this.stage.world.position);
    const ground = this.session.blocks.raycast(above, DOWN, 4);
    if (!ground) return;
    const frame = new Matrix4().makeRotationY(-yaw).setPosition(feet.x, ground.position.y + 0.02, feet.z);
    const width = 0.85 - ground.distance * 0.12;
    this.shades.add(frame, [0, 0, 0], [width * 0.75, 0.001, width], SHADE);
  }
}
