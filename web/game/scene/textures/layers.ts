/** Square images of one size, as the layers of an array texture that grows as they come. */

import { DataArrayTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping } from "three";

export class Layers {
  texture: DataArrayTexture | null = null;
  private pixels = new Uint8Array(0);
  private readonly free: number[] = [];
  private count = 0;
  /** Until the GPU has a new texture whole, no single layer may be sent in its place. */
  private isUploaded = false;

  constructor(
    readonly side: number,
    private readonly most: number,
    private readonly anisotropy: number,
  ) {}

  get hasRoom(): boolean {
    return this.free.length > 0 || this.count < this.most;
  }

  /** Returns the image's layer. `texture` may be another afterwards. */
  add(image: Uint8Array): number {
    const layer = this.free.pop() ?? this.count++;
    const texture = this.texture && layer < this.texture.image.depth ? this.texture : this.grow(image.length);
    this.pixels.set(image, layer * image.length);
    if (this.isUploaded) texture.addLayerUpdate(layer);
    texture.needsUpdate = true;
    return layer;
  }

  remove(layer: number): void {
    this.free.push(layer);
  }

  private grow(layerBytes: number): DataArrayTexture {
    const depth = Math.min(2 * (this.texture?.image.depth ?? 1), this.most);
    const pixels = new Uint8Array(depth * layerBytes);
    pixels.set(this.pixels);
    [this.pixels, this.isUploaded] = [pixels, false];
    this.texture?.dispose();
    this.texture = Object.assign(new DataArrayTexture(pixels, this.side, this.side, depth), {
      wrapS: RepeatWrapping,
      wrapT: RepeatWrapping,
      magFilter: LinearFilter,
      minFilter: LinearMipmapLinearFilter,
      generateMipmaps: true,
      anisotropy: this.anisotropy,
      onUpdate: () => (this.isUploaded = true),
    });
    return this.texture;
  }
}
