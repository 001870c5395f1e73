/** The cracks on blocks that are being dug or have been damaged. */

import type { Session, Vec3 } from "@hexshard/sdk";
import { Color, Matrix4, Vector3 } from "three";
import { boxesOf } from "../kinds.ts";
import { Boxes } from "./boxes.ts";
import { materials } from "./materials.ts";
import type { Stage } from "./stage.ts";

/** The latest ones are kept. */
const MOST_CRACKS = 512;
const MEND_MS = 30_000;
/** How long a dug block may wait for the store. */
const COMMIT_MS = 1000;

interface Crack {
  cell: Vec3;
  until: number;
  /** From 0 for a whole block to 1 for a broken one. */
  depth(now: number): number;
}

const keyOf = ({ x, y, z }: Vec3) => `${x},${y},${z}`;

export class Cracks {
  private readonly films = new Boxes(materials.crack, MOST_CRACKS * 2);
  /** Damage by its cell's key, and digging by its digger. */
  private readonly cracks = new Map<string | number, Crack>();

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    stage.scene.add(this.films.mesh);
    session.on("cracked", ({ cell, leftPercent }) =>
      this.set(keyOf(cell), { cell, until: performance.now() + MEND_MS, depth: () => 1 - leftPercent / 100 }),
    );
    session.on("digging", ({ entity, cell, leftMs }) => {
      const start = performance.now();
      const depth = (now: number) => Math.min((now - start) / leftMs, 1);
      if (leftMs === 0) this.cracks.delete(entity);
      else this.set(entity, { cell, until: start + leftMs + COMMIT_MS, depth });
    });
    session.on("chunkChanged", ({ cells }) => {
      const changed = new Set(this.cracks.size > 0 ? cells.map(keyOf) : []);
      for (const [key, { cell }] of this.cracks) if (changed.has(keyOf(cell))) this.cracks.delete(key);
    });
    session.on("travel", () => this.cracks.clear());
    session.on("reset", () => this.cracks.clear());
  }

  draw(now: number): void {
    const { blocks, game } = this.session;
    this.films.clear();
    for (const [key, { cell, until, depth }] of this.cracks) {
      if (now > until) this.cracks.delete(key);
      const block = blocks.get(cell);
      if (!block) continue;
      const corner = this.stage.local(cell);
      // Enough to stay in front of the block's own faces in the depth buffer.
      const margin = 0.004 + 0.0006 * corner.distanceTo(this.stage.camera.position);
      for (const { min, max } of boxesOf(block, game)) {
        this.films.add(
          new Matrix4().setPosition(corner),
          new Vector3().addVectors(min, max).divideScalar(2).toArray(),
          new Vector3().subVectors(max, min).addScalar(margin).toArray(),
          new Color(depth(now), 0, 0),
        );
      }
    }
    this.films.mesh.visible = this.films.mesh.count > 0;
    this.films.upload();
  }

  private set(key: string | number, crack: Crack): void {
    this.cracks.delete(key);
    this.cracks.set(key, crack);
    const [oldest] = this.cracks.keys();
    if (this.cracks.size > MOST_CRACKS) this.cracks.delete(oldest);
  }
}
