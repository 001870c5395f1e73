/** Fetches a zone's images. They need the login, and only their pixels ever reach the page. */

import { type Api, unwrap } from "@hexshard/sdk";
import { make, painterOf } from "../dom.ts";

export const IMAGE_SIDE = 128;

/** Scaled to a square. Undefined if the asset cannot be read as an image. */
export async function fetchImage(api: Api, id: string, asset: string): Promise<ImageData | undefined> {
  const file = await unwrap(
    api.GET("/api/zones/{id}/assets/{asset}", { params: { path: { id, asset } }, parseAs: "blob" }),
  );
  const image = await createImageBitmap(file).catch(() => undefined);
  if (!image) return undefined;
  const painter = painterOf(Object.assign(make("canvas", ""), { width: IMAGE_SIDE, height: IMAGE_SIDE }));
  // Blocks are opaque, and pixel art stays sharp.
  painter.fillStyle = "#ffffff";
  painter.fillRect(0, 0, IMAGE_SIDE, IMAGE_SIDE);
  painter.imageSmoothingEnabled = Math.max(image.width, image.height) > IMAGE_SIDE;
  painter.imageSmoothingQuality = "high";
  painter.drawImage(image, 0, 0, IMAGE_SIDE, IMAGE_SIDE);
  image.close();
  return painter.getImageData(0, 0, IMAGE_SIDE, IMAGE_SIDE);
}
