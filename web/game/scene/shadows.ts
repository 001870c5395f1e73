/** The land's shadows. The sun stands still, so they are drawn again only when the land or the player moves on. */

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

export class Shadows {
  private readonly target: WebGLRenderTarget;
  private readonly sun = new OrthographicCamera(-REACH_M, REACH_M, REACH_M, -REACH_M, -200, 200);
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
    this.sun.lookAt(air.sunDirection.value.clone().negate());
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
    if (!isWanted || !this.isStale || (!hasOriginMoved && now - this.drawnAt < PAUSE_MS)) return;
    [this.isStale, this.drawnAt] = [false, now];

    // Moving by whole texels of the world keeps the shadows' edges from crawling.
    const texel = (2 * REACH_M) / TEXELS;
    const seen = new Vector3()
      .subVectors(camera.position, world.position)
      .applyQuaternion(this.sun.quaternion.clone().invert());
    seen.divideScalar(texel).round().multiplyScalar(texel);
    this.sun.position.copy(seen.applyQuaternion(this.sun.quaternion).add(world.position));
    this.sun.updateMatrixWorld();
    air.shadowMatrix.value.multiplyMatrices(this.sun.projectionMatrix, this.sun.matrixWorldInverse);

    scene.overrideMaterial = materials.depth;
    renderer.setRenderTarget(this.target);
    renderer.render(scene, this.sun);
    renderer.setRenderTarget(null);
    scene.overrideMaterial = null;
  }
}
