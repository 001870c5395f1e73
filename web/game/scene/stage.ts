/** The renderer, the camera and the floating origin. */

import type { Vec3 } from "@hexshard/sdk";
import {
  BufferAttribute,
  BufferGeometry,
  Group,
  LinearSRGBColorSpace,
  Mesh,
  PerspectiveCamera,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { materials } from "./materials.ts";

/** The origin moves in steps of whole chunks, by which the shaders' patterns repeat. */
const ORIGIN_STEP_M = 128;

export class Stage {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(70, 1, 0.06, 200);
  /**
   * Holds things at their world positions. Its offset cancels theirs in 64 bits, so the GPU only sees
   * small numbers however far the player has walked.
   */
  readonly world = new Group();
  private readonly size = new Vector2();

  constructor(canvas: HTMLCanvasElement, antialias: boolean) {
    this.renderer = new WebGLRenderer({ canvas, antialias, powerPreference: "high-performance" });
    this.renderer.outputColorSpace = LinearSRGBColorSpace;
    const corners = new BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
    const sky = new Mesh(new BufferGeometry().setAttribute("position", corners), materials.sky);
    sky.frustumCulled = false;
    // Drawn last, it costs only the pixels that the land leaves free.
    sky.renderOrder = 1;
    this.scene.add(sky, this.world, this.camera);
  }

  /** Brings the origin near a point. */
  follow({ x, z }: Vec3): void {
    const offset = this.world.position;
    if (Math.max(Math.abs(x + offset.x), Math.abs(z + offset.z)) < ORIGIN_STEP_M) return;
    offset.set(-x, 0, -z).divideScalar(ORIGIN_STEP_M).round().multiplyScalar(ORIGIN_STEP_M);
  }

  /** A world position, relative to the origin. */
  local(point: Vec3): Vector3 {
    return this.world.position.clone().add(point);
  }

  /** `fov` is in degrees, for a wide window; a tall one gets more so that it is no keyhole. */
  fit(pixelRatio: number, fov: number, far: number): void {
    const ratio = Math.min(pixelRatio, devicePixelRatio);
    const size = new Vector2(innerWidth * ratio, innerHeight * ratio).ceil().max(new Vector2(1, 1));
    if (!size.equals(this.size)) this.renderer.setSize(...this.size.copy(size).toArray(), false);
    const aspect = size.x / size.y;
    Object.assign(this.camera, { aspect, far, fov: aspect < 1 ? fov + 18 : fov });
    this.camera.updateProjectionMatrix();
  }

  render(): void {
    this.renderer.render(this.scene, this.camera);
  }
}
