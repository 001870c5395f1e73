/** Runs the mesher off the page's thread. The first message names the block kinds; the rest are volumes. */

import { type BlockLook, type ChunkMesh, Mesher } from "./mesher.ts";

export interface Meshed extends ChunkMesh {
  tookMs: number;
}

self.addEventListener(
  "message",
  ({ data: kinds }: MessageEvent<BlockLook[]>) => {
    const mesher = new Mesher(kinds);
    self.addEventListener("message", ({ data: volume }: MessageEvent<Uint16Array>) => {
      const start = performance.now();
      const mesh = mesher.mesh(volume);
      const transfer = [mesh.solid, mesh.liquid].flatMap(({ vertices, indices }) => [
        vertices.buffer,
        indices.buffer,
      ]);
      self.postMessage({ ...mesh, tookMs: performance.now() - start } satisfies Meshed, { transfer });
    });
  },
  { once: true },
);
