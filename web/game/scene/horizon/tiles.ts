/** Fetches one world's tiles of distant land, a few at a time, and keeps those that the camera needs in a group. */

import type { Client, HexPlace, Vec3 } from "@hexshard/sdk";
import { type Frustum, Group } from "three";
import type { Palette } from "./palette.ts";
import { type HorizonDetail, planTiles, type TileAddress, tileKey } from "./plan.ts";
import { TileMesh } from "./tile.ts";

const MOST_IN_FLIGHT = 3;
const REPLAN_M = 16;
/** Tiles that are not shown are kept up to this many, for when the player turns back. */
const MOST_SPARE = 128;
const RETRY_MS = 5000;

export class Tiles {
  readonly group = new Group();
  /** How far from the camera the land has no hole. */
  reach = 0;
  /** Least recently shown first. */
  private readonly loaded = new Map<string, TileMesh>();
  private readonly loading = new Set<string>();
  private missing: TileAddress[] = [];
  private planned: { camera: Vec3; detail: HorizonDetail } | undefined;
  private restsUntil = 0;
  private isDisposed = false;

  constructor(
    private readonly client: Client,
    readonly world: HexPlace,
    private palette: Palette,
  ) {}

  /** Says whether the group has changed. */
  follow(camera: Vec3, detail: HorizonDetail): boolean {
    const last = this.planned;
    const isStale =
      last?.detail !== detail || Math.hypot(camera.x - last.camera.x, camera.z - last.camera.z) > REPLAN_M;
    if (isStale) this.plan(camera, detail);
    this.pump();
    return isStale;
  }

  /** `frustum` is in the world's coordinates. A bounding sphere would keep most tiles that are behind the camera. */
  cull(frustum: Frustum): void {
    this.loaded.forEach(({ mesh, bounds }) => (mesh.visible = frustum.intersectsBox(bounds)));
  }

  repaint(palette: Palette): void {
    this.palette = palette;
    this.loaded.forEach((tile) => tile.paint(palette));
  }

  dispose(): void {
    this.isDisposed = true;
    this.group.removeFromParent();
    this.loaded.forEach((tile) => tile.dispose());
  }

  private plan(camera: Vec3, detail: HorizonDetail): void {
    const plan = planTiles(this.world, camera, detail, (tile) => this.loaded.has(tileKey(tile)));
    this.planned = { camera: { ...camera }, detail };
    [this.missing, this.reach] = [plan.missing, plan.reach];
    this.group.clear();
    for (const key of plan.shown.map(tileKey)) {
      const tile = this.loaded.get(key);
      if (!tile) continue;
      this.loaded.delete(key);
      this.loaded.set(key, tile);
      tile.setStride(detail.stride);
      this.group.add(tile.mesh);
    }
    // A tile that waits for its three siblings is not shown yet, and must not be let go.
    if (this.missing.length > 0 && this.loaded.size < plan.shown.length + 4 * MOST_SPARE) return;
    for (const [key, tile] of this.loaded) {
      if (this.loaded.size <= plan.shown.length + MOST_SPARE) break;
      this.loaded.delete(key);
      tile.dispose();
    }
  }

  private pump(): void {
    while (this.loading.size < MOST_IN_FLIGHT && performance.now() >= this.restsUntil) {
      const address = this.missing.shift();
      if (!address) return;
      const key = tileKey(address);
      if (!this.loading.has(key) && !this.loaded.has(key)) void this.load(address, key);
    }
  }

  private async load(address: TileAddress, key: string): Promise<void> {
    this.loading.add(key);
    const { level, x, z } = address;
    const tile = await this.client.horizon(this.world.worldId, level, x, z).catch(() => undefined);
    this.loading.delete(key);
    if (this.isDisposed) return;
    this.planned = undefined;
    if (!tile) {
      // Play goes on while the API is away, with a nearer horizon.
      this.restsUntil = performance.now() + RETRY_MS;
      return;
    }
    const mesh = new TileMesh(address, tile, this.world);
    mesh.paint(this.palette);
    this.loaded.set(key, mesh);
    this.pump();
  }
}
