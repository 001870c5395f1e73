/**
 * Distant land. It is drawn first, with a camera and a depth buffer of its own, into a texture that is the backdrop
 * of all else. So it can never cover loaded land, and what nears the view distance fades into it.
 */

import type { Client, Session, Vec3 } from "@hexshard/sdk";
import { Frustum, MathUtils, Matrix4, PerspectiveCamera, Scene, Vector2, WebGLRenderTarget } from "three";
import { standing } from "../../standing.ts";
import { air, materials } from "../materials.ts";
import type { Quality } from "../quality.ts";
import type { Stage } from "../stage.ts";
import type { BlockTextures } from "../textures/block-textures.ts";
import { Palette } from "./palette.ts";
import { Tiles } from "./tiles.ts";

const NEAR_M = 2;
const FAR_M = 12_000;

export class Horizon {
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera();
  private readonly target: WebGLRenderTarget;
  /** Absent in an owned zone, and until the player stands. */
  private tiles: Tiles | undefined;
  private mayLoad = false;
  private isPaintStale = false;
  /** How far the land is drawn. It eases outwards, so that new tiles come out of the mist. */
  private reach = 0;
  /** All that the backdrop was last drawn from, but for the tiles. Empty once they have changed. */
  private drawnAs = "";

  constructor(
    private readonly client: Client,
    private readonly session: Session,
    private readonly stage: Stage,
    private readonly quality: Quality,
    private readonly textures: BlockTextures,
  ) {
    this.target = new WebGLRenderTarget(1, 1, { samples: quality.wantsFineDetail ? 4 : 0 });
    void standing.then(() => (this.mayLoad = true));
    stage.renderer.domElement.addEventListener("webglcontextrestored", () => (this.drawnAs = ""));
  }

  /** The colours of blocks may have changed. */
  repaint(): void {
    this.isPaintStale = true;
  }

  /** Call it once the stage's camera is placed. */
  draw(camera: Vec3, seconds: number): void {
    const tiles = this.tilesOfWorld();
    if (tiles?.follow(camera, this.quality.level.horizon)) this.drawnAs = "";
    if (tiles && this.isPaintStale) {
      tiles.repaint(new Palette(this.session.game, this.textures));
      [this.isPaintStale, this.drawnAs] = [false, ""];
    }
    const wanted = tiles?.reach ?? 0;
    const step = Math.max(this.reach, 200) * 2 * seconds;
    this.reach = Math.min(this.reach + step, wanted);
    const clearness = MathUtils.smoothstep(this.reach, air.fogEnd.value, 3 * air.fogEnd.value);
    air.clearness.value = clearness;
    if (!tiles || clearness === 0) return;
    tiles.group.position.copy(this.stage.world.position);
    materials.horizon.uniforms.landReach.value = this.reach;
    materials.horizon.uniforms.stride.value = this.quality.level.horizon.stride;
    this.render(tiles);
  }

  private tilesOfWorld(): Tiles | undefined {
    const { place } = this.session;
    if (this.tiles && (place.kind !== "hex" || place.worldId !== this.tiles.world.worldId)) {
      this.tiles.dispose();
      this.tiles = undefined;
    }
    if (!this.tiles && place.kind === "hex" && this.mayLoad) {
      this.tiles = new Tiles(this.client, place, new Palette(this.session.game, this.textures));
      this.scene.add(this.tiles.group);
    }
    return this.tiles;
  }

  /** While the camera and the light are still, the last frame's backdrop serves. */
  private render(tiles: Tiles): void {
    const { renderer, camera, world } = this.stage;
    const size = renderer.getDrawingBufferSize(new Vector2());
    const lights = [air.sunPlace, air.zenithColour, air.horizonColour, air.duskColour].map(
      ({ value }) => value,
    );
    const lengths = [...camera.matrixWorld.elements, camera.fov, air.fogEnd.value, this.reach];
    const drawnAs = JSON.stringify([lengths.map((n) => n.toFixed(4)), size, world.position, lights]);
    if (drawnAs === this.drawnAs) return;
    this.drawnAs = drawnAs;

    Object.assign(this.camera.copy(camera, false), { near: NEAR_M, far: FAR_M }).updateProjectionMatrix();
    const seen = new Matrix4().makeTranslation(world.position).premultiply(camera.matrixWorldInverse);
    tiles.cull(new Frustum().setFromProjectionMatrix(seen.premultiply(this.camera.projectionMatrix)));
    this.target.setSize(size.x, size.y);
    // A texture cannot be bound while it is drawn to.
    air.backdrop.value = null;
    const clearAlpha = renderer.getClearAlpha();
    renderer.setRenderTarget(this.target);
    renderer.setClearAlpha(0);
    renderer.render(this.scene, this.camera);
    renderer.setRenderTarget(null);
    renderer.setClearAlpha(clearAlpha);
    air.backdrop.value = this.target.texture;
  }
}
