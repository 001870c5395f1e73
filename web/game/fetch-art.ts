/** Fetches the files of a game's art, none before the player stands. */

import type { ArtFile } from "@hexshard/sdk";
import { standing } from "./standing.ts";

const ATTEMPTS = 5;
const FIRST_RETRY_MS = 1000;

/** For a caller that waits until the player stands, and tries again, by itself. */
export async function fetchOnce({ url, path }: ArtFile, priority: RequestPriority = "auto"): Promise<Blob> {
  const response = await fetch(url, { priority });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path}`);
  return response.blob();
}

/** It tries again for some seconds while the server is away. */
export async function fetchArt(file: ArtFile): Promise<Blob> {
  await standing;
  for (let attempt = 1; ; attempt++) {
    try {
      return await fetchOnce(file);
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, FIRST_RETRY_MS * 2 ** (attempt - 1)));
    }
  }
}
