/** Where the player looks from and what they aim at. Aiming needs no frame to have been drawn. */

import { BODY, type Entity, type RayHit, type Session, type Vec3 } from "@hexshard/sdk";
import { Box3, MathUtils, Ray, Vector3 } from "three";

const MOST_PITCH = MathUtils.degToRad(89);
/** Short of the server's reach, since a block further off is hard to pick. */
const BUILD_REACH_M = 10;
const MELEE_REACH_M = 3;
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
  pitch = -0.1;
  isThirdPerson = false;
  /** How far the eye still trails below the body after a step up. */
  private stepLag = 0;
  private lastY: number | undefined;
  private boom = 0;

  constructor(private readonly session: Session) {
    const forgetSteps = () => ([this.stepLag, this.lastY] = [0, undefined]);
    session.on("warp", forgetSteps);
    session.on("travel", forgetSteps);
  }

  /** The dead look at their own body. */
  get isBehind(): boolean {
    return this.isThirdPerson || this.session.player.health === 0;
  }

  turn(right: number, up: number): void {
    const { controls } = this.session;
    controls.yaw = MathUtils.euclideanModulo(controls.yaw + right, 2 * Math.PI);
    this.pitch = MathUtils.clamp(this.pitch + up, -MOST_PITCH, MOST_PITCH);
  }

  /** The block under the crosshair. */
  block(): RayHit | undefined {
    const { origin, direction } = this.ray(this.feet());
    return this.session.blocks.raycast(
      origin,
      direction,
      Math.min(BUILD_REACH_M, this.session.place.buildReach - 2),
    );
  }

  /** The free cell at the face under the crosshair, or else one a few steps ahead in the air. */
  spot(): Vec3 {
    const hit = this.block();
    if (hit) return new Vector3().copy(hit.cell).add(hit.normal);
    return this.ray(this.feet())
      .at(BUILD_REACH_M / 2, new Vector3())
      .floor();
  }

  /** Someone within a blow's reach who is under the crosshair, or nearly. The server decides what is hit. */
  foe(): Entity | undefined {
    const ray = this.ray(this.feet());
    const reach = Math.min(MELEE_REACH_M, (this.block()?.distance ?? Infinity) + BODY.halfWidth);
    return [...this.session.entities.values()].find((entity) => {
      const feet = new Vector3().copy(entity.pose().position);
      if (entity.health === 0 || feet.distanceTo(ray.origin) > reach + BODY.height) return false;
      const box = new Box3(feet, feet.clone().setY(feet.y + BODY.height)).expandByVector(
        new Vector3(0.5, 0.1, 0.5),
      );
      // Newcomers stand inside one another, and should still be able to dig.
      const hit = box.containsPoint(ray.origin) ? null : ray.intersectBox(box, new Vector3());
      return hit !== null && hit.distanceTo(ray.origin) < reach;
    });
  }

  /** Moves on by one frame. Both results are world positions; `boom` is how far the camera has drawn back. */
  advance(now: number, seconds: number): { feet: Vector3; camera: Vector3; boom: number } {
    const { y } = this.session.renderPosition(now);
    const rise = this.session.player.grounded ? Math.max(y - (this.lastY ?? y), 0) : 0;
    this.stepLag = MathUtils.damp(Math.min(this.stepLag + rise, 1.1), 0, 11, seconds);
    this.lastY = y;

    const feet = this.feet(now);
    const { origin, direction } = this.ray(feet);
    const back = direction.negate();
    const room = this.isBehind ? this.room(origin, back, BOOM_M) : 0;
    // Blocks push the camera in at once, and it eases out again.
    this.boom = Math.min(room, MathUtils.damp(this.boom, room, 8, seconds));
    return { feet, camera: origin.addScaledVector(back, this.boom), boom: this.boom };
  }

  private feet(now?: number): Vector3 {
    return new Vector3(0, -this.stepLag, 0).add(this.session.renderPosition(now));
  }

  /** From behind, it starts over the right shoulder so that the body does not hide the target. */
  private ray(feet: Vector3): Ray {
    const { yaw } = this.session.controls;
    const eye = new Vector3(0, BODY.eyeHeight, 0).add(feet);
    if (this.isBehind) {
      const aside = new Vector3(-Math.sin(yaw), 0.55, Math.cos(yaw)).normalize();
      eye.addScaledVector(aside, this.room(eye, aside, 0.75));
    }
    const level = Math.cos(this.pitch);
    return new Ray(eye, new Vector3(Math.cos(yaw) * level, Math.sin(this.pitch), Math.sin(yaw) * level));
  }

  private room(from: Vector3, way: Vector3, most: number): number {
    const hits = FEELERS.map((feeler) => this.session.blocks.raycast(feeler.clone().add(from), way, most));
    return Math.max(Math.min(...hits.map((hit) => (hit ? hit.distance - 0.05 : most))), 0);
  }
}
