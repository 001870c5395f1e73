/** Holds the images of blocks on the GPU, in one array texture for each of a few sizes. */

import type { ArtFile } from "@hexshard/sdk";
import type { WebGLRenderer } from "three";
import { air, enableInShaders } from "../materials.ts";
import { Layers } from "./layers.ts";
import { fetchBitmap, isPixelArt, meanColour, pixelsOf, swatchesOf } from "./pixels.ts";

/** With mipmaps, each array takes at most 45 to 90 MB. The shader has a sampler for each. */
const ARRAYS = [
  { side: 64, most: 2048 },
  { side: 256, most: 256 },
  { side: 512, most: 48 },
  { side: 1024, most: 12 },
];
const MOST_IN_FLIGHT = 4;
const RETRY_MS = 10_000;
const ANISOTROPY = 8;

export interface StoredImage {
  readonly array: number;
  readonly layer: number;
  /** The width and height of pixel art. Both are 0 for an image that is drawn smoothly. */
  readonly grid: readonly [number, number];
  readonly colour: number | undefined;
  readonly swatches: readonly number[];
}

export class TextureStore {
  private readonly arrays: Layers[];
  /** By file id. Undefined for one that is on its way, or cannot be shown. */
  private readonly images = new Map<string, StoredImage | undefined>();
  private queue: ArtFile[] = [];
  private inFlight = 0;

  constructor(
    renderer: WebGLRenderer,
    isAnisotropic: boolean,
    /** An image has come, or one that did not may be asked for again. */
    private readonly onChange: () => void,
  ) {
    const gl = renderer.getContext() as WebGL2RenderingContext;
    const mostLayers: number = gl.getParameter(gl.MAX_ARRAY_TEXTURE_LAYERS);
    this.arrays = ARRAYS.map(
      ({ side, most }) => new Layers(side, Math.min(most, mostLayers), isAnisotropic ? ANISOTROPY : 1),
    );
  }

  get(file: ArtFile | undefined): StoredImage | undefined {
    return file && this.images.get(file.id);
  }

  fetch(file: ArtFile): void {
    if (this.images.has(file.id)) return;
    this.images.set(file.id, undefined);
    this.queue.push(file);
    this.pump();
  }

  /** Lets go of all but the files with these ids. */
  keep(ids: ReadonlySet<string>): void {
    this.queue = this.queue.filter(({ id }) => ids.has(id));
    for (const [id, image] of this.images) {
      if (ids.has(id)) continue;
      if (image) this.arrays[image.array].remove(image.layer);
      this.images.delete(id);
    }
  }

  private pump(): void {
    for (const file of this.queue.splice(0, MOST_IN_FLIGHT - this.inFlight)) void this.load(file);
  }

  private async load(file: ArtFile): Promise<void> {
    this.inFlight++;
    const bitmap = await fetchBitmap(file).catch(() => {
      setTimeout(() => this.forgetFailure(file), RETRY_MS);
      return undefined;
    });
    this.inFlight--;
    this.pump();
    if (bitmap && this.images.has(file.id) && !this.get(file)) {
      const image = this.store(bitmap);
      if (!image) console.warn(`${file.path} cannot be shown: too many textures are in use`);
      this.images.set(file.id, image);
      this.onChange();
    }
    bitmap?.close();
  }

  private forgetFailure(file: ArtFile): void {
    if (!this.get(file)) this.images.delete(file.id);
    this.onChange();
  }

  /** In the smallest array that loses nothing of it, or else in the largest smaller one that has room. */
  private store(bitmap: ImageBitmap): StoredImage | undefined {
    const { width, height } = bitmap;
    // Pixel art that does not divide a layer evenly needs two of the layer's pixels to keep each of its own pure.
    const holds = (side: number, length: number) =>
      side % length === 0 || side >= length * (isPixelArt(bitmap) ? 2 : 1);
    const fitting = ARRAYS.findIndex(({ side }) => holds(side, width) && holds(side, height));
    let array = fitting < 0 ? ARRAYS.length - 1 : fitting;
    while (array >= 0 && !this.arrays[array].hasRoom) array--;
    if (array < 0) return undefined;
    const layers = this.arrays[array];
    const pixels = pixelsOf(bitmap, layers.side);
    const layer = layers.add(pixels);
    air.textures.value[array] = layers.texture;
    enableInShaders(`TEXTURES_${array}`);
    const isSharp = isPixelArt(bitmap) && array === fitting;
    const grid = isSharp ? ([width, height] as const) : ([0, 0] as const);
    return { array, layer, grid, colour: meanColour(pixels), swatches: swatchesOf(pixels) };
  }
}
