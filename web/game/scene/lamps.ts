/** The light of glowing blocks, as a 3D texture around the camera. Land, figures and things all read it. */

import { CHUNK_SIDE, chunkKey, chunkOf, type Session, type Vec3 } from "@hexshard/sdk";
import { Data3DTexture, LinearFilter, RedFormat, Vector3 } from "three";
import { FIELD_CHUNKS, FIELD_X, FIELD_Y, FIELD_Z, LightField } from "../meshing/light.ts";
import type { BlockLook } from "../meshing/mesher.ts";
import { air } from "./materials.ts";
import type { Stage } from "./stage.ts";

/** After spreading the light, it rests for this many times as long as that took. */
const REST = 10;
const [WIDE, HIGH, DEEP] = FIELD_CHUNKS;
const MIDDLE = new Vector3(WIDE >> 1, HIGH >> 1, DEEP >> 1);

export class Lamps {
  /** Of the chunks that have any. */
  private readonly byChunk = new Map<string, readonly number[]>();
  /** The field's lowest chunk. */
  private readonly corner = new Vector3();
  private field: LightField | undefined;
  private isStale = false;
  private restsUntil = 0;

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    session.on("chunkUnloaded", (chunk) => this.note(chunk, []));
  }

  restyle(looks: readonly BlockLook[]): void {
    air.lampLevels.value?.dispose();
    air.lampLevels.value = null;
    air.hasLamps.value = false;
    this.field = looks.some(({ light }) => light) ? new LightField(looks) : undefined;
    if (!this.field) return;
    air.lampLevels.value = Object.assign(new Data3DTexture(this.field.levels, FIELD_X, FIELD_Y, FIELD_Z), {
      format: RedFormat,
      minFilter: LinearFilter,
      magFilter: LinearFilter,
    });
    this.isStale = true;
  }

  /** A chunk has changed, and now has these lamps. */
  note(chunk: Vec3, lamps: readonly number[]): void {
    if (lamps.length > 0) this.byChunk.set(chunkKey(chunk), lamps);
    else this.byChunk.delete(chunkKey(chunk));
    const { x, y, z } = MIDDLE.clone().add(this.corner).sub(chunk);
    this.isStale ||= Math.abs(x) <= MIDDLE.x && Math.abs(y) <= MIDDLE.y && Math.abs(z) <= MIDDLE.z;
  }

  update(now: number, camera: Vec3): void {
    if (!this.field) return;
    const corner = MIDDLE.clone().negate().add(chunkOf(camera));
    if ((this.isStale || !corner.equals(this.corner)) && now >= this.restsUntil) {
      const start = performance.now();
      this.corner.copy(corner);
      this.spread(this.field);
      this.restsUntil = now + (performance.now() - start) * REST;
    }
    air.lampCorner.value.copy(this.stage.local(this.corner.clone().multiplyScalar(CHUNK_SIDE)));
  }

  private spread(field: LightField): void {
    const chunks = Array.from({ length: WIDE * HIGH * DEEP }, (_, n) => {
      const at = new Vector3(n % WIDE, Math.floor(n / WIDE) % HIGH, Math.floor(n / WIDE / HIGH)).add(
        this.corner,
      );
      const blocks = this.session.blocks.chunk(at);
      return blocks && { blocks, lamps: this.byChunk.get(chunkKey(at)) ?? [] };
    });
    this.isStale = false;
    air.hasLamps.value = chunks.some((chunk) => chunk?.lamps.length);
    if (!air.hasLamps.value || !air.lampLevels.value) return;
    field.fill(chunks);
    air.lampLevels.value.needsUpdate = true;
  }
}
