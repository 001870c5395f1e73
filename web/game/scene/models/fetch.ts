/** Downloads a file of the game's art. */

import type { ArtFile } from "@hexshard/sdk";

export async function fetchBytes({ url, path }: ArtFile): Promise<ArrayBuffer> {
  const response = await fetch(url, { priority: "low" });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  return response.arrayBuffer();
}
