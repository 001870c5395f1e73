/** The page's end of the meshing worker. */

import { type BlockLook, type ChunkMesh, SURFACES } from "./mesher.ts";
import type { Meshed } from "./worker.ts";

/** How many meshings are put on the performance timeline, for the browser's profiler and the page benchmark. */
const MEASURED = 1000;

export class BackgroundMesher {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  /** The worker answers in the order in which it was asked. */
  private readonly waiting: ((mesh: ChunkMesh) => void)[] = [];
  private measured = 0;

  constructor(kinds: readonly BlockLook[], onFailure: () => void) {
    this.restyle(kinds);
    this.worker.addEventListener("error", onFailure);
    this.worker.addEventListener("message", ({ data }: MessageEvent<Meshed>) => {
      if (this.measured++ < MEASURED) {
        const detail = { triangles: SURFACES.reduce((sum, name) => sum + data[name].indices.length / 3, 0) };
        performance.measure("mesh chunk", { end: performance.now(), duration: data.tookMs, detail });
      }
      this.waiting.shift()?.(data);
    });
  }

  /** Holds for the meshes that are asked for from now on. */
  restyle(kinds: readonly BlockLook[]): void {
    this.worker.postMessage(kinds);
  }

  /** Takes the volume's memory away from the caller. */
  mesh(volume: Uint16Array<ArrayBuffer>): Promise<ChunkMesh> {
    this.worker.postMessage(volume, [volume.buffer]);
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
