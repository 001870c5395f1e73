/** Squares of one image that face the camera, listed afresh each frame and drawn in one call. */

import type { ArtFile } from "@hexshard/sdk";
import {
  type Color,
  DataTexture,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  NearestFilter,
  PlaneGeometry,
  type Vector3,
} from "three";
import { particleMaterial } from "./materials.ts";
import { fetchBitmap, isPixelArt, pixelsOf } from "./textures/pixels.ts";

export const MOST_PARTICLES = 4096;
const IMAGE_SIDE = 256;
/** An image this small keeps its square pixels. A larger one is more likely a soft puff than pixel art. */
const SHARP_SIDE = 32;
const FLOATS = 9;

export class Sprites {
  readonly mesh = new Mesh(new InstancedBufferGeometry(), particleMaterial());
  isLoading = false;
  /** Its image, until that is asked for, and again if the server did not answer. */
  private unfetched: ArtFile | undefined;
  private readonly instances = new InstancedInterleavedBuffer(
    new Float32Array(MOST_PARTICLES * FLOATS),
    FLOATS,
  );
  private texture = new DataTexture(new Uint8Array(4).fill(255));
  private count = 0;

  /** Without an image they are plain. */
  constructor(image: ArtFile | undefined) {
    const square = new PlaneGeometry();
    this.instances.setUsage(DynamicDrawUsage);
    this.mesh.geometry
      .setIndex(square.index)
      .setAttribute("position", square.getAttribute("position"))
      .setAttribute("spot", new InterleavedBufferAttribute(this.instances, 4, 0))
      .setAttribute("tint", new InterleavedBufferAttribute(this.instances, 4, 4))
      .setAttribute("glow", new InterleavedBufferAttribute(this.instances, 1, 8));
    this.mesh.frustumCulled = false;
    // After water and glass, which write no depth and would tint what is in front of them.
    this.mesh.renderOrder = 1;
    this.show(this.texture);
    this.unfetched = image;
  }

  /** Call it for each burst. */
  fetchImage(): void {
    if (this.unfetched) void this.load(this.unfetched);
  }

  clear(): void {
    this.count = 0;
  }

  add({ x, y, z }: Vector3, size: number, { r, g, b }: Color, opacity: number, glows: boolean): void {
    this.instances.set([x, y, z, size, r, g, b, opacity, Number(glows)], this.count++ * FLOATS);
  }

  upload(): void {
    this.mesh.geometry.instanceCount = this.count;
    this.mesh.visible = this.count > 0;
    if (this.count === 0) return;
    this.instances.clearUpdateRanges();
    this.instances.addUpdateRange(0, this.count * FLOATS);
    this.instances.needsUpdate = true;
  }

  dispose(): void {
    this.mesh.removeFromParent().geometry.dispose();
    this.mesh.material.dispose();
    this.texture.dispose();
  }

  private async load(image: ArtFile): Promise<void> {
    [this.isLoading, this.unfetched] = [true, undefined];
    const bitmap = await fetchBitmap(image).catch(() => {
      this.unfetched = image;
      return undefined;
    });
    this.isLoading = false;
    if (!bitmap) return;
    const longest = Math.max(bitmap.width, bitmap.height);
    const side = isPixelArt(bitmap) ? longest : IMAGE_SIDE;
    this.texture.dispose();
    this.show(
      Object.assign(new DataTexture(pixelsOf(bitmap, side), side, side), {
        magFilter: longest <= SHARP_SIDE ? NearestFilter : LinearFilter,
        minFilter: LinearMipmapLinearFilter,
        generateMipmaps: true,
      }),
    );
    bitmap.close();
  }

  private show(texture: DataTexture): void {
    texture.needsUpdate = true;
    this.mesh.material.uniforms.image.value = this.texture = texture;
  }
}
