/** Keeps a mesh for each loaded chunk, nearest first. It runs on the session's events, not on frames. */

import { AIR, CHUNK_SIDE, chunkKey, chunkOf, type Session, type Vec3 } from "@hexshard/sdk";
import { type BufferGeometry, type Group, type Material, Mesh, Vector3 } from "three";
import type { BackgroundMesher } from "../meshing/background.ts";
import { type ChunkMesh, SURFACES } from "../meshing/mesher.ts";
import { geometryOf } from "./looks.ts";
import { materials } from "./materials.ts";
import { CASTERS } from "./shadows.ts";

const MOST_IN_FLIGHT = 8;
/** An unknown id is solid to the mesher, so no faces are made against chunks that have yet to load. */
const UNLOADED = 0xffff;
const AROUND = Array.from({ length: 27 }, (_, n) =>
  new Vector3(n % 3, Math.floor(n / 3) % 3, Math.floor(n / 9)).subScalar(1),
);

export class Terrain {
  private readonly meshes = new Map<string, Mesh[]>();
  private readonly stale = new Map<string, Vec3>();
  /** Chunks that have gone to the worker must go again when emptied, or an earlier answer could land last. */
  private readonly meshed = new Set<string>();
  private inFlight = 0;
  private isScheduled = false;

  constructor(
    private readonly session: Session,
    private readonly mesher: BackgroundMesher,
    private readonly world: Group,
    private readonly onChange: (chunk: Vec3, mesh: ChunkMesh) => void,
  ) {
    session.on("chunkLoaded", (chunk) => AROUND.forEach((step) => this.redo(step.clone().add(chunk))));
    session.on("chunkChanged", ({ cells }) => {
      for (const cell of cells) AROUND.forEach((step) => this.redo(chunkOf(step.clone().add(cell))));
    });
    session.on("chunkUnloaded", (chunk) => {
      this.meshed.delete(chunkKey(chunk));
      this.drop(chunkKey(chunk));
    });
    this.redoAll();
  }

  redoAll(): void {
    this.session.blocks.loaded().forEach((chunk) => this.redo(chunk));
  }

  /** Whether all the land within a few metres of a point can be drawn. */
  isReadyAround(point: Vec3): boolean {
    return AROUND.every((step) =>
      this.meshes.has(chunkKey(chunkOf(step.clone().multiplyScalar(8).add(point)))),
    );
  }

  private redo(chunk: Vec3): void {
    this.stale.set(chunkKey(chunk), chunk);
    if (this.isScheduled) return;
    // Chunks come in batches; waiting for the end of one meshes each of them once.
    this.isScheduled = true;
    queueMicrotask(() => {
      this.isScheduled = false;
      this.work();
    });
  }

  private work(): void {
    const { blocks, player } = this.session;
    const here = new Vector3().copy(player.position).divideScalar(CHUNK_SIDE).subScalar(0.5);
    const queue = [...this.stale].sort(
      ([, a], [, b]) => here.distanceToSquared(a) - here.distanceToSquared(b),
    );
    for (const [key, chunk] of queue) {
      if (this.inFlight >= MOST_IN_FLIGHT) return;
      this.stale.delete(key);
      if (!blocks.chunk(chunk)) continue;
      if (blocks.uniform(chunk) === AIR && !this.meshed.has(key)) this.meshes.set(key, []);
      else void this.mesh(chunk);
    }
  }

  private async mesh(chunk: Vec3): Promise<void> {
    const volume = this.session.blocks.padded(chunk, UNLOADED) as Uint16Array<ArrayBuffer>;
    this.meshed.add(chunkKey(chunk));
    this.inFlight++;
    const mesh = await this.mesher.mesh(volume);
    this.inFlight--;
    if (this.meshed.has(chunkKey(chunk))) this.show(chunk, mesh);
    this.work();
  }

  private show(chunk: Vec3, surfaces: ChunkMesh): void {
    const parts = SURFACES.filter((part) => surfaces[part].indices.length > 0);
    const meshes: Mesh[] = [];
    const add = (geometry: BufferGeometry, material: Material) => {
      const mesh = new Mesh(geometry, material);
      mesh.position.copy(chunk).multiplyScalar(CHUNK_SIDE);
      this.world.add(mesh);
      meshes.push(mesh);
      return mesh;
    };
    for (const part of parts) {
      const geometry = geometryOf(surfaces[part]);
      const mesh = add(geometry, materials[part]);
      if (part === "solid") mesh.layers.enable(CASTERS);
      if (part !== "glass" || surfaces.textured.length === 0) continue;
      // The firm parts of a texture with holes hide what is behind them, and cast shadows.
      add(geometry, materials.cutout);
      add(geometry, materials.cutoutDepth).layers.set(CASTERS);
    }
    this.drop(chunkKey(chunk));
    this.meshes.set(chunkKey(chunk), meshes);
    this.onChange(chunk, surfaces);
  }

  private drop(key: string): void {
    for (const mesh of this.meshes.get(key) ?? []) mesh.removeFromParent().geometry.dispose();
    this.meshes.delete(key);
  }
}
