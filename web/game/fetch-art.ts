/** Fetches the files of a game's art, none before the player stands. */

import type { ArtFile } from "@hexshard/sdk";
import { standing } from "./standing.ts";

export const RETRY_WAITS_MS: readonly number[] = [1000, 2000, 4000, 8000];

/** For a caller that waits until the player stands, and tries again, by itself. */
export async function fetchOnce({ url, path }: ArtFile, priority: RequestPriority = "auto"): Promise<Blob> {
  const response = await fetch(url, { priority });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  return response.blob();
}

/** It tries again for some seconds while the server is away. */
export async function fetchArt(file: ArtFile): Promise<Blob> {
  await standing;
  for (const wait of RETRY_WAITS_MS) {
    try {
      return await fetchOnce(file);
    } catch {
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
  return fetchOnce(file);
}
