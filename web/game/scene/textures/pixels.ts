/** Fetches a game's images, and turns them into squares of pixels for the GPU. */

import type { ArtFile } from "@hexshard/sdk";
import { fetchArt } from "../../fetch-art.ts";
import { make, painterOf } from "../../dom.ts";

/** An image no larger than this is pixel art, whose pixels stay sharp squares. */
const PIXEL_ART_SIDE = 128;
const SWATCHES = 16;

export const isPixelArt = ({ width, height }: ImageBitmap) => Math.max(width, height) <= PIXEL_ART_SIDE;

/** Undefined if it cannot be read. It rejects if it cannot be fetched, which may pass. The caller closes it. */
export async function fetchBitmap(file: ArtFile): Promise<ImageBitmap | undefined> {
  const blob = await fetchArt(file);
  try {
    return await createImageBitmap(blob);
  } catch (error) {
    console.warn(`${file.path} cannot be shown: ${String(error)}`);
    return undefined;
  }
}

/** Stretched to a square. Alpha is premultiplied, so that filtering leaves no dark fringe round what is clear. */
export function pixelsOf(image: ImageBitmap, side: number): Uint8Array<ArrayBuffer> {
  const painter = painterOf(Object.assign(make("canvas", ""), { width: side, height: side }));
  painter.imageSmoothingEnabled = !isPixelArt(image) || Math.max(image.width, image.height) > side;
  painter.imageSmoothingQuality = "high";
  painter.drawImage(image, 0, 0, side, side);
  const pixels = new Uint8Array(painter.getImageData(0, 0, side, side).data.buffer);
  for (let at = 0; at < pixels.length; at += 4) {
    const alpha = pixels[at + 3];
    if (alpha === 255) continue;
    for (let channel = at; channel < at + 3; channel++)
      pixels[channel] = (pixels[channel] * alpha + 127) / 255;
  }
  return pixels;
}

/** The colour of a run of pixels as `0xRRGGBB`, or undefined if all of them are clear. */
export function meanColour(pixels: Uint8Array): number | undefined {
  const sums = [0, 0, 0, 0];
  for (let at = 0; at < pixels.length; at++) sums[at & 3] += pixels[at];
  if (sums[3] === 0) return undefined;
  const [red, green, blue] = sums.map((sum) => Math.round((255 * sum) / sums[3]));
  return (red << 16) | (green << 8) | blue;
}

/** The colours of a few pixels from all over the image. */
export function swatchesOf(pixels: Uint8Array): number[] {
  return Array.from({ length: SWATCHES }, () => 4 * Math.floor((Math.random() * pixels.length) / 4)).flatMap(
    (at) => meanColour(pixels.subarray(at, at + 4)) ?? [],
  );
}
