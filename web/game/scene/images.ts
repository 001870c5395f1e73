/** Hands a zone's own images to the block shader, as the layers of one texture. */

import { DataArrayTexture, LinearMipmapLinearFilter, RepeatWrapping } from "three";
import { air } from "./materials.ts";

/** The least that WebGL 2 offers, and what a look's byte can name. */
const MOST_LAYERS = 256;

/** `images` are by block, and all of one size. Returns their layers, by block. */
export function uploadImages(images: ReadonlyMap<number, ImageData>): Map<number, number> {
  const layers = [...images].slice(0, MOST_LAYERS);
  air.images.value?.dispose();
  air.images.value = null;
  if (layers.length === 0) return new Map();
  const [[, { width, height, data }]] = layers;
  const pixels = new Uint8Array(data.length * layers.length);
  layers.forEach(([, image], layer) => pixels.set(image.data, layer * data.length));
  air.images.value = Object.assign(new DataArrayTexture(pixels, width, height, layers.length), {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
  return new Map(layers.map(([id], layer) => [id, layer]));
}
