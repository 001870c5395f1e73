/** Draws the world, one frame at a time. Nothing else depends on how often that happens. */

import { BODY, type Client, type Entity, type Session, type Vec3 } from "@hexshard/sdk";
import { MathUtils, type Vector3 } from "three";
import { placeListener } from "../audio/listener.ts";
import { onHarm } from "../harm.ts";
import type { Choice } from "../hud/slots.ts";
import { boxesOf, isRanged } from "../kinds.ts";
import { BackgroundMesher } from "../meshing/background.ts";
import type { BlockLook } from "../meshing/mesher.ts";
import { Cracks } from "./cracks.ts";
import { Crowd } from "./crowd.ts";
import { DayCycle } from "./day-cycle.ts";
import { Effects } from "./effects.ts";
import { Gaze } from "./gaze.ts";
import { Hand } from "./hand.ts";
import { Horizon } from "./horizon/horizon.ts";
import { uploadImages } from "./images.ts";
import { Lamps } from "./lamps.ts";
import { looksOf } from "./looks.ts";
import { air, enableInShaders } from "./materials.ts";
import { Actors } from "./models/actors.ts";
import { Models } from "./models/library.ts";
import { Outlines } from "./outlines.ts";
import { Particles } from "./particles.ts";
import type { Quality } from "./quality.ts";
import { Shadows } from "./shadows.ts";
import { Shots } from "./shots.ts";
import { Stage } from "./stage.ts";
import { Tags } from "./tags.ts";
import { Terrain } from "./terrain.ts";
import { BlockTextures } from "./textures/block-textures.ts";
import { Things } from "./things.ts";
import { Walls } from "./walls.ts";

const FOV_DEGREES = 70;

export interface ViewParts {
  canvas: HTMLCanvasElement;
  tagLayer: HTMLElement;
  client: Client;
  session: Session;
  quality: Quality;
  onFailure(reason: string): void;
}

/** Where a point of the world is seen. */
export interface ScreenPoint {
  /** In CSS pixels from the window's top left corner. It may lie outside the window. */
  x: number;
  y: number;
  /** From the camera, in metres. */
  distance: number;
}

/** `now` is by `performance.now()`, and `seconds` have passed since the last frame. */
export type FrameCallback = (now: number, seconds: number) => void;

export class View {
  /** Whether the camera is, in a game that has swimming. */
  isUnderWater = false;
  readonly stage: Stage;
  readonly gaze: Gaze;
  readonly crowd: Crowd;
  readonly effects: Effects;
  readonly terrain: Terrain;
  readonly outlines: Outlines;
  private readonly models: Models;
  private readonly things: Things;
  private readonly shots: Shots;
  private readonly cracks: Cracks;
  private readonly lamps: Lamps;
  private readonly textures: BlockTextures;
  private readonly horizon: Horizon;
  private readonly dayCycle: DayCycle;
  private readonly particles: Particles;
  private imageLayers = new Map<number, number>();
  private readonly mesher: BackgroundMesher;
  private readonly session: Session;
  private readonly quality: Quality;
  private readonly shadows: Shadows;
  private readonly hand: Hand;
  private readonly walls: Walls;
  private readonly tags: Tags;
  private readonly frameCallbacks = new Set<FrameCallback>();
  private styledAs: string;
  private fov = FOV_DEGREES;
  private drawnAt: number | undefined;

  constructor({ canvas, tagLayer, client, session, quality, onFailure }: ViewParts) {
    this.session = session;
    const stage = new Stage(canvas, quality.wantsFineDetail);
    if (quality.wantsFineDetail) enableInShaders("FADE_TO_CLOUDS");
    this.textures = new BlockTextures(session, stage.renderer, quality.gpu === "hardware");
    const looks = this.looks();
    const mesher = new BackgroundMesher(looks, () => onFailure("A part of the game failed to load."));
    [this.quality, this.stage] = [quality, stage];
    [this.mesher, this.styledAs] = [mesher, JSON.stringify(looks)];
    this.gaze = new Gaze(session);
    this.shadows = new Shadows(stage);
    this.lamps = new Lamps(session, stage);
    this.lamps.restyle(looks);
    this.terrain = new Terrain(session, mesher, stage.world, (chunk, { lamps, textured }) => {
      this.shadows.invalidate();
      this.lamps.note(chunk, lamps);
      for (const block of textured) this.textures.need(block);
    });
    this.horizon = new Horizon(client, session, stage, quality, this.textures);
    this.dayCycle = new DayCycle(session);
    this.models = new Models(client, session, stage);
    const actors = new Actors(session);
    this.crowd = new Crowd(session, stage, this.models, actors);
    this.things = new Things(session, stage, this.models, actors);
    this.effects = new Effects(session, stage, this.textures);
    this.particles = new Particles(session, stage);
    this.shots = new Shots(session, stage, this.effects, this.particles);
    this.cracks = new Cracks(session, stage);
    this.hand = new Hand(session, stage.scene, stage.camera, this.models, looks);
    this.walls = new Walls(session, stage.world);
    this.tags = new Tags(tagLayer, session, stage);
    this.outlines = new Outlines(session, stage);
    session.on("game", () => this.restyle());
    onHarm(session, ({ victim }) => this.chip(session.entities.get(victim)));
  }

  /** Draws these blocks with these images, and all others in their usual way. */
  useImages(images: ReadonlyMap<number, ImageData>): void {
    this.imageLayers = uploadImages(images);
    this.restyle();
  }

  /** Undefined for a point behind the camera. */
  project(point: Vec3): ScreenPoint | undefined {
    const { camera } = this.stage;
    const seen = this.stage.local(point).applyMatrix4(camera.matrixWorldInverse);
    if (seen.z > -camera.near) return undefined;
    const distance = seen.length();
    const { x, y } = seen.applyMatrix4(camera.projectionMatrix);
    return { x: ((1 + x) * innerWidth) / 2, y: ((1 - y) * innerHeight) / 2, distance };
  }

  /** Calls back in each frame, once the camera is placed and before anything is drawn. Returns what ends that. */
  onFrame(callback: FrameCallback): () => void {
    this.frameCallbacks.add(callback);
    return () => void this.frameCallbacks.delete(callback);
  }

  draw(now: number, held: Choice): void {
    const { session, stage, gaze, crowd } = this;
    const elapsedMs = Math.max(now - (this.drawnAt ?? now), 1);
    const seconds = elapsedMs / 1000;
    this.drawnAt = now;
    this.quality.countFrame(elapsedMs);

    const { feet, camera, boom } = gaze.advance(now, seconds);
    stage.follow(feet);
    const isAlive = session.player.health > 0;
    crowd.own.advance(feet, session.stance(), !isAlive, seconds);
    // Water's surface is drawn a little below the top of its cell.
    const isWet = session.form({ ...camera, y: camera.y + 0.14 })?.nature === "liquid";
    this.isUnderWater = isWet && session.mechanics().modes.swimSpeed > 0;
    this.updateAir(now, seconds);
    this.dayCycle.update(now, seconds);
    this.updateTextures(held);
    this.placeCamera(stage.local(camera), now, seconds);
    placeListener(camera, stage.camera.quaternion);

    const { yaw, pitch } = session.controls;
    const posture = { feet: stage.local(feet), yaw, pitch, held: session.held()?.item };
    this.models.clear();
    const players = crowd.draw(now, seconds, boom > BODY.halfWidth * 2 ? posture : undefined);
    this.tags.update([...players, ...this.things.draw(now, seconds)]);
    this.hand.draw(now, seconds, gaze.isBehind ? undefined : crowd.own, held);
    this.models.upload();
    const canBuild =
      isAlive && !session.player.ride && (!held.item || (held.item.tool && !isRanged(held.item)));
    const target = canBuild && !gaze.foe() ? gaze.block() : undefined;
    this.effects.draw(now, target && { cell: target.cell, boxes: boxesOf(target.block, session.game) });
    this.shots.draw(now, seconds);
    this.particles.draw(now);
    this.cracks.draw(now);
    this.lamps.update(now, camera);
    this.walls.update(seconds);
    this.outlines.draw();
    for (const callback of this.frameCallbacks) callback(now, seconds);
    this.shadows.update(now, this.quality.level.hasShadows);
    this.horizon.draw(camera, seconds);
    stage.render();
  }

  /** Meshing all the land again is slow, and most changes to a game leave its blocks as they were. */
  private restyle(): void {
    const looks = this.looks();
    if (JSON.stringify(looks) === this.styledAs) return;
    this.styledAs = JSON.stringify(looks);
    this.mesher.restyle(looks);
    this.hand.restyle(looks);
    this.lamps.restyle(looks);
    this.terrain.redoAll();
  }

  /** Of the game's blocks, and of the plain colours that the zone has an image for. */
  private looks(): BlockLook[] {
    const { game } = this.session;
    const pictured = [...this.imageLayers.keys()].flatMap((id) => game.block(id) ?? []);
    const sources = { game, images: this.imageLayers, rowOf: (id: number) => this.textures.rowOf(id) };
    return [...new Set([...game.blocks, ...pictured])].flatMap((type) => looksOf(type, sources));
  }

  private updateTextures({ block }: Choice): void {
    if (block) this.textures.need(block.id);
    if (!this.textures.update()) return;
    this.horizon.repaint();
    this.shadows.invalidate();
  }

  private chip(thing: Entity | undefined): void {
    if (!thing?.type) return;
    const { position } = thing.pose();
    this.effects.burst({ ...position, y: position.y + thing.type.size.y }, thing.type.colour);
  }

  private updateAir(now: number, seconds: number): void {
    const { blocks, place } = this.session;
    const { viewDistance } = this.quality.level;
    if (blocks.viewDistance !== viewDistance) blocks.viewDistance = viewDistance;
    // The fog lifts slowly while land is still arriving, and always stops short of where the land ends.
    const eased = MathUtils.damp(air.fogEnd.value, viewDistance - 2, blocks.missing > 0 ? 0.4 : 2, seconds);
    air.fogEnd.value = Math.min(eased, viewDistance - 2);
    air.seconds.value = now / 1000;
    if (place.kind === "owned") {
      const { x, z } = this.stage.world.position;
      air.zoneBounds.value.set(x, z, x + place.size.x, z + place.size.z);
      air.hexInradius.value = 0;
      return;
    }
    const centre = this.stage.local(place.grid.centre(place.hex));
    air.hexCentre.value.set(centre.x, centre.z);
    air.hexInradius.value = place.grid.inradius;
  }

  private placeCamera(position: Vector3, now: number, seconds: number): void {
    const { camera } = this.stage;
    const { controls, player } = this.session;
    const isRunning = (controls.run || player.ride) && Math.hypot(player.velocity.x, player.velocity.z) > 1;
    this.fov = MathUtils.damp(this.fov, FOV_DEGREES + (isRunning ? 6 : 0), 8, seconds);
    this.stage.fit(this.quality.level.pixelRatio, this.fov, air.fogEnd.value + 1);
    const flinch = 0.06 * MathUtils.clamp(1 - (now - this.crowd.own.hurtAt) / 300, 0, 1);
    camera.position.copy(position);
    // It only rolls, so that the crosshair stays on its target.
    const roll = flinch + 0.04 * this.shots.tremor * Math.sin(now / 22);
    camera.rotation.set(this.gaze.pitch, -this.gaze.yaw - Math.PI / 2, roll, "YXZ");
    camera.updateMatrixWorld();
  }
}
