/** The land's shadows. They are drawn again only when the land changes, or the player or the sun has moved on. */

import {
  DepthTexture,
  LessEqualCompare,
  LinearFilter,
  OrthographicCamera,
  Vector3,
  WebGLRenderTarget,
} from "three";
import { air, materials } from "./materials.ts";
import type { Stage } from "./stage.ts";

/** Meshes on this layer cast shadows. */
export const CASTERS = 1;

const TEXELS = 2048;
const REACH_M = 96;
const RECENTRE_M = 12;
const PAUSE_MS = 60;
/** The turn of the sun, in radians, that moves the shadow of a tree by a small part of a texel. */
const SUN_STEP = 0.0007;

export class Shadows {
  private readonly target: WebGLRenderTarget;
  private readonly sun = new OrthographicCamera(-REACH_M, REACH_M, REACH_M, -REACH_M, -200, 200);
  private readonly sunDirection = new Vector3();
  /** The middle of the map, as a world position. */
  private readonly centre = new Vector3();
  private isStale = true;
  private drawnAt = 0;

  constructor(private readonly stage: Stage) {
    const depthTexture = new DepthTexture(TEXELS, TEXELS);
    depthTexture.compareFunction = LessEqualCompare;
    depthTexture.minFilter = depthTexture.magFilter = LinearFilter;
    this.target = new WebGLRenderTarget(TEXELS, TEXELS, { depthTexture });
    // The shaders need a depth texture bound even while they do not read it.
    stage.renderer.initRenderTarget(this.target);
    air.shadowMap.value = depthTexture;
    this.sun.layers.set(CASTERS);
    stage.renderer.domElement.addEventListener("webglcontextrestored", () => {
      stage.renderer.initRenderTarget(this.target);
      this.invalidate();
    });
  }

  invalidate(): void {
    this.isStale = true;
  }

  update(now: number, isWanted: boolean, hasOriginMoved: boolean): void {
    const { renderer, scene, camera, world } = this.stage;
    air.hasShadows.value = isWanted;
    this.isStale ||= hasOriginMoved || camera.position.distanceTo(this.sun.position) > RECENTRE_M;
    this.isStale ||= this.sunDirection.distanceTo(air.sunDirection.value) > SUN_STEP;
    if (!isWanted || !this.isStale || (!hasOriginMoved && now - this.drawnAt < PAUSE_MS)) return;
    [this.isStale, this.drawnAt] = [false, now];

    this.sunDirection.copy(air.sunDirection.value);
    this.sun.position.copy(this.sunDirection);
    this.sun.lookAt(0, 0, 0);
    // Moving by whole texels, and turning about a point near the player, keeps the shadows' edges from crawling.
    const texel = (2 * REACH_M) / TEXELS;
    const seen = new Vector3()
      .subVectors(camera.position, world.position)
      .sub(this.centre)
      .applyQuaternion(this.sun.quaternion.clone().invert());
    seen.divideScalar(texel).round().multiplyScalar(texel);
    this.centre.add(seen.applyQuaternion(this.sun.quaternion));
    this.sun.position.addVectors(this.centre, world.position);
    this.sun.updateMatrixWorld();
    air.shadowMatrix.value.multiplyMatrices(this.sun.projectionMatrix, this.sun.matrixWorldInverse);

    scene.overrideMaterial = materials.depth;
    renderer.setRenderTarget(this.target);
    renderer.render(scene, this.sun);
    renderer.setRenderTarget(null);
    scene.overrideMaterial = null;
  }
}
