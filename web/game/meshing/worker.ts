/** Runs the mesher off the page's thread. A list of looks sets it up anew; the other messages are volumes. */

import { type BlockLook, type ChunkMesh, Mesher, SURFACES } from "./mesher.ts";

export interface Meshed extends ChunkMesh {
  tookMs: number;
}

let mesher: Mesher;

self.addEventListener("message", ({ data }: MessageEvent<BlockLook[] | Uint16Array>) => {
  if (Array.isArray(data)) {
    mesher = new Mesher(data);
    return;
  }
  const start = performance.now();
  const mesh = mesher.mesh(data);
  const transfer = SURFACES.flatMap((name) => {
    const { vertices, fractions, indices } = mesh[name];
    return [vertices, fractions, indices].flatMap((array) => array?.buffer ?? []);
  });
  self.postMessage({ ...mesh, tookMs: performance.now() - start } satisfies Meshed, { transfer });
});
