/**
 * The land's shadows. They are drawn again only when the land changes, or the player or the sun has moved on. That takes
 * a draw call for each chunk, so it is spread over a few frames, into a second map that then takes the place of the first.
 */

import {
  DepthTexture,
  Frustum,
  LessEqualCompare,
  LinearFilter,
  Matrix4,
  type Object3D,
  OrthographicCamera,
  RedFormat,
  Vector3,
  WebGLRenderTarget,
} from "three";
import { air, materials } from "./materials.ts";
import type { Stage } from "./stage.ts";

/** Meshes on this layer cast shadows. */
export const CASTERS = 1;
/** The casters that this frame draws. */
const BATCH = 2;
const CASTERS_PER_FRAME = 24;

const TEXELS = 2048;
const REACH_M = 96;
const RECENTRE_M = 12;
const PAUSE_MS = 60;
/** The turn of the sun, in radians, that moves the shadow of a tree by a small part of a texel. */
const SUN_STEP = 0.0007;

class ShadowMap {
  readonly target: WebGLRenderTarget;
  readonly sun = new OrthographicCamera(-REACH_M, REACH_M, REACH_M, -REACH_M, -200, 200);
  readonly sunDirection = new Vector3();
  /** Its middle, as a world position. */
  readonly centre = new Vector3();

  constructor() {
    const depthTexture = new DepthTexture(TEXELS, TEXELS);
    depthTexture.compareFunction = LessEqualCompare;
    depthTexture.minFilter = depthTexture.magFilter = LinearFilter;
    this.target = new WebGLRenderTarget(TEXELS, TEXELS, { depthTexture, format: RedFormat });
    this.sun.layers.set(BATCH);
  }

  /** Turns it to the sun, over a world position. */
  aim(place: Vector3, previous: ShadowMap): void {
    this.sunDirection.copy(air.sunDirection.value);
    this.sun.position.copy(this.sunDirection);
    this.sun.lookAt(0, 0, 0);
    // Moving by whole texels, and turning about a point near the player, keeps the shadows' edges from crawling.
    const texel = (2 * REACH_M) / TEXELS;
    const seen = place.clone().sub(previous.centre).applyQuaternion(this.sun.quaternion.clone().invert());
    seen.divideScalar(texel).round().multiplyScalar(texel);
    this.centre.addVectors(previous.centre, seen.applyQuaternion(this.sun.quaternion));
  }

  /** Follows the scene's origin, and gives the matrix from the scene to the map. */
  follow(world: Object3D): Matrix4 {
    this.sun.position.addVectors(this.centre, world.position);
    this.sun.updateMatrixWorld();
    return new Matrix4().multiplyMatrices(this.sun.projectionMatrix, this.sun.matrixWorldInverse);
  }
}

export class Shadows {
  private shown = new ShadowMap();
  private next = new ShadowMap();
  /** The casters that `next` has so far, while it is being drawn. */
  private drawn: Set<Object3D> | undefined;
  private hasMap = false;
  private isStale = true;
  private begunAt = 0;

  constructor(private readonly stage: Stage) {
    // The shaders need a depth texture bound even while they do not read it.
    stage.renderer.initRenderTarget(this.shown.target);
    stage.renderer.domElement.addEventListener("webglcontextrestored", () => {
      stage.renderer.initRenderTarget(this.shown.target);
      [this.drawn, this.hasMap, this.isStale] = [undefined, false, true];
    });
  }

  invalidate(): void {
    this.isStale = true;
  }

  update(now: number, isWanted: boolean): void {
    const { camera, world } = this.stage;
    const place = new Vector3().subVectors(camera.position, world.position);
    if (isWanted && !this.drawn && now - this.begunAt >= PAUSE_MS && this.isOutdated(place)) {
      [this.drawn, this.isStale, this.begunAt] = [new Set(), false, now];
      this.next.aim(place, this.shown);
    }
    if (this.drawn && this.drawSome(this.drawn)) {
      [this.shown, this.next, this.drawn, this.hasMap] = [this.next, this.shown, undefined, true];
    }
    air.hasShadows.value = isWanted && this.hasMap;
    air.shadowMap.value = this.shown.target.depthTexture;
    air.shadowMatrix.value.copy(this.shown.follow(world));
  }

  private isOutdated(place: Vector3): boolean {
    const { centre, sunDirection } = this.shown;
    return (
      this.isStale ||
      place.distanceTo(centre) > RECENTRE_M ||
      sunDirection.distanceTo(air.sunDirection.value) > SUN_STEP
    );
  }

  /** Says whether the next map is complete. A chunk that is meshed again meanwhile is drawn again too. */
  private drawSome(drawn: Set<Object3D>): boolean {
    const { renderer, scene, world } = this.stage;
    const frustum = new Frustum().setFromProjectionMatrix(this.next.follow(world));
    world.updateMatrixWorld();
    const waiting = world.children.filter(
      (mesh) => mesh.layers.isEnabled(CASTERS) && !drawn.has(mesh) && frustum.intersectsObject(mesh),
    );
    const batch = waiting.slice(0, CASTERS_PER_FRAME);
    for (const mesh of batch) mesh.layers.enable(BATCH);
    const { autoClear } = renderer;
    [renderer.autoClear, scene.overrideMaterial] = [drawn.size === 0, materials.depth];
    renderer.setRenderTarget(this.next.target);
    renderer.render(scene, this.next.sun);
    renderer.setRenderTarget(null);
    [renderer.autoClear, scene.overrideMaterial] = [autoClear, null];
    for (const mesh of batch) {
      mesh.layers.disable(BATCH);
      drawn.add(mesh);
    }
    return batch.length === waiting.length;
  }
}
