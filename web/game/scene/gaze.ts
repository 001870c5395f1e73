/** Where the player looks from and what they aim at. Aiming needs no frame to have been drawn. */

import { BODY, type Entity, type RayHit, type Session, type Vec3 } from "@hexshard/sdk";
import { Box3, MathUtils, Ray, Vector3 } from "three";
import { holdsMountedWeapon } from "../kinds.ts";
import { directionOf, shortWay } from "./angles.ts";
import { Chase, CHASE_PITCH } from "./chase.ts";
import { frameOf } from "./placement.ts";

const MOST_PITCH = MathUtils.degToRad(89);
/** Where the game sets none. It is short of the server's, since a block further off is hard to pick. */
const BUILD_REACH_M = 10;
/** As far as any weapon's ray goes. */
const AIM_REACH_M = 128;
/** Short of the server's 6 m, as what is aimed at is drawn a little in the past. */
const USE_REACH_M = 5;
const LEVEL_PITCH = -0.1;
/** Wider than the body, so that a near miss still counts. */
const PLAYER_BOX: Vec3 = { x: 1, y: BODY.height + 0.1, z: 1 };
const BOOM_M = 4.2;
/** Keeps the near plane out of the blocks. */
const CLEARANCE_M = 0.2;
/** The middle and the corners of a box that is swept along with the camera. */
const FEELERS = [
  new Vector3(),
  ...[0, 1, 2, 3, 4, 5, 6, 7].map((n) =>
    new Vector3(n & 1, (n >> 1) & 1, n >> 2).subScalar(0.5).multiplyScalar(CLEARANCE_M),
  ),
];

export class Gaze {
  pitch = LEVEL_PITCH;
  isThirdPerson = false;
  /** How far to the right of the view the body has turned, to aim at the point under the crosshair. */
  bodyTurn = 0;
  /** How far the eye still trails below the body after a step up. */
  private stepLag = 0;
  private lastY: number | undefined;
  /** It eases after the stance's. */
  private eyeHeight: number = BODY.eyeHeight;
  private boom = 0;
  private readonly chase: Chase;

  constructor(private readonly session: Session) {
    this.chase = new Chase(session);
    session.on("ride", (ride) => (session.controls.pitch = this.pitch = ride ? CHASE_PITCH : LEVEL_PITCH));
    const forgetSteps = () => ([this.stepLag, this.lastY] = [0, undefined]);
    session.on("warp", forgetSteps);
    session.on("travel", forgetSteps);
    session.on("reset", forgetSteps);
    session.controls.pitch = this.pitch;
  }

  get yaw(): number {
    return MathUtils.euclideanModulo(this.session.controls.yaw - this.bodyTurn, 2 * Math.PI);
  }

  /** The dead look at their own body, and riders at their vehicle. */
  get isBehind(): boolean {
    const { health, ride } = this.session.player;
    return this.isThirdPerson || health === 0 || ride !== undefined;
  }

  turn(right: number, up: number): void {
    const { controls } = this.session;
    controls.yaw = MathUtils.euclideanModulo(controls.yaw + right, 2 * Math.PI);
    this.chase.lookedAt = performance.now();
    const pitch = MathUtils.clamp(this.pitch + up, -MOST_PITCH, MOST_PITCH);
    controls.pitch += pitch - this.pitch;
    this.pitch = pitch;
  }

  /** Aims the body at whatever is under the crosshair, and leaves the view as it is. */
  converge(): void {
    const { session, yaw } = this;
    const own = session.player.ride?.vehicle;
    const { distance } = this.aimedAt(
      AIM_REACH_M,
      ({ id, isPlayer, health }, isAroundEye) => !isAroundEye && id !== own && (!isPlayer || health > 0),
    );
    session.aimAt(this.ray(this.feet()).at(distance, new Vector3()));
    this.bodyTurn = shortWay(session.controls.yaw - yaw);
    this.chase.lookedAt = performance.now();
  }

  /** Turns the body back along the view. */
  straighten(): void {
    Object.assign(this.session.controls, { yaw: this.yaw, pitch: this.pitch });
    this.bodyTurn = 0;
  }

  /** The block under the crosshair, if it is near enough to dig or build on. */
  block(): RayHit | undefined {
    const { game, place } = this.session;
    const hit = this.blockWithin(game.reach ?? Math.min(BUILD_REACH_M, place.buildReach - 2));
    // The server measures from the eye to the middle of the cell.
    const away = hit && new Vector3().copy(hit.cell).addScalar(0.5).distanceTo(this.session.eye());
    return away !== undefined && away <= place.buildReach ? hit : undefined;
  }

  /** The door under the crosshair, near enough to open. */
  door(): RayHit | undefined {
    const hit = this.blockWithin(USE_REACH_M);
    return this.session.game.block(hit?.block)?.shape === "door" ? hit : undefined;
  }

  /** The free cell at the face under the crosshair, or else one a few steps ahead in the air. */
  spot(): Vec3 {
    const hit = this.block();
    if (hit) return new Vector3().copy(hit.cell).add(hit.normal);
    return this.ray(this.feet())
      .at(BUILD_REACH_M / 2, new Vector3())
      .floor();
  }

  /** What a blow would be aimed at, if anything. The server decides what is hit. */
  foe(): Entity | undefined {
    // Newcomers stand inside one another, and should still be able to dig.
    return this.aimedAt(
      this.session.game.combat.reach,
      ({ health }, isAroundEye) => health > 0 && !isAroundEye,
    ).entity;
  }

  /** The thing or player that is looked at, near enough to use. */
  subject(): Entity | undefined {
    return this.subjectWithin(USE_REACH_M);
  }

  /** What is under the crosshair, at any distance. */
  sighted(): { entity?: Entity; block?: RayHit } {
    return { entity: this.subjectWithin(AIM_REACH_M), block: this.blockWithin(AIM_REACH_M) };
  }

  /** Moves on by one frame. Both results are world positions; `boom` is how far the camera has drawn back. */
  advance(now: number, seconds: number): { feet: Vector3; camera: Vector3; boom: number } {
    const { y } = this.session.renderPosition(now);
    const { grounded, ride } = this.session.player;
    const rise = grounded && !ride ? Math.max(y - (this.lastY ?? y), 0) : 0;
    this.stepLag = MathUtils.damp(Math.min(this.stepLag + rise, 1.1), 0, 11, seconds);
    this.lastY = y;
    this.eyeHeight = MathUtils.damp(this.eyeHeight, this.session.eye(now).y - y, 16, seconds);

    const feet = this.feet(now);
    const chase = this.chase.advance(now, seconds);
    const { origin: eye, direction } = this.ray(feet);
    // A rider who can shoot needs the view over their shoulder.
    const origin = chase && !holdsMountedWeapon(this.session) ? chase.pivot : eye;
    const back = direction.negate();
    const room = this.isBehind ? this.room(origin, back, chase?.boom ?? BOOM_M) : 0;
    // Blocks push the camera in at once, and it eases out again.
    this.boom = Math.min(room, MathUtils.damp(this.boom, room, 8, seconds));
    return { feet, camera: origin.addScaledVector(back, this.boom), boom: this.boom };
  }

  private subjectWithin(reach: number): Entity | undefined {
    return this.aimedAt(
      reach,
      ({ isPlayer, parent }, isAroundEye) => !isPlayer || (!isAroundEye && parent === undefined),
    ).entity;
  }

  private blockWithin(reach: number): RayHit | undefined {
    const { origin, direction } = this.ray(this.feet());
    return this.session.blocks.raycast(origin, direction, reach, { passable: true });
  }

  /**
   * The nearest wanted entity under the crosshair, and not behind a block. One around the eye comes last. With none,
   * the distance is that of the block, or the reach.
   */
  private aimedAt(
    reach: number,
    isWanted: (entity: Entity, isAroundEye: boolean) => boolean,
  ): { entity: Entity | undefined; distance: number } {
    const ray = this.ray(this.feet());
    let nearest = { entity: undefined as Entity | undefined, distance: Infinity };
    const clear = this.session.blocks.raycast(ray.origin, ray.direction, reach)?.distance ?? reach;
    const most = Math.min(reach, clear + BODY.halfWidth);
    for (const entity of this.session.entities.values()) {
      const [pose, size] = [entity.pose(), entity.type?.size ?? PLAYER_BOX];
      if (ray.distanceToPoint(new Vector3().copy(pose.position)) > size.x + size.y + size.z) continue;
      const local = ray.clone().applyMatrix4(frameOf(pose, pose.position, size.y).invert());
      const box = new Box3().setFromCenterAndSize(new Vector3(0, size.y / 2, 0), new Vector3().copy(size));
      const isAroundEye = box.containsPoint(local.origin);
      const distance = isAroundEye ? most : local.intersectBox(box, new Vector3())?.distanceTo(local.origin);
      if (distance === undefined || distance > most || distance >= nearest.distance) continue;
      if (isWanted(entity, isAroundEye)) nearest = { entity, distance };
    }
    return nearest.entity ? nearest : { entity: undefined, distance: clear };
  }

  private feet(now?: number): Vector3 {
    return new Vector3(0, -this.stepLag, 0).add(this.session.renderPosition(now));
  }

  /** From behind, it starts over the right shoulder so that the body does not hide the target. */
  private ray(feet: Vector3): Ray {
    const { yaw } = this;
    const eye = new Vector3(0, this.eyeHeight, 0).add(feet);
    if (this.isBehind) {
      const aside = new Vector3(-Math.sin(yaw), 0.55, Math.cos(yaw)).normalize();
      eye.addScaledVector(aside, this.room(eye, aside, 0.75));
    }
    return new Ray(eye, directionOf(yaw, this.pitch));
  }

  private room(from: Vector3, way: Vector3, most: number): number {
    const hits = FEELERS.map((feeler) => this.session.blocks.raycast(feeler.clone().add(from), way, most));
    return Math.max(Math.min(...hits.map((hit) => (hit ? hit.distance - 0.05 : most))), 0);
  }
}
