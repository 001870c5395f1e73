/** The player's arm and the block in it, in first person. They are small and near, so no wall cuts them. */

import {
  type BufferGeometry,
  Euler,
  Matrix4,
  Mesh,
  type PerspectiveCamera,
  type Scene,
  Vector3,
} from "three";
import { type BlockLook, Mesher } from "../meshing/mesher.ts";
import { cellIndex, emptyVolume } from "../meshing/volume.ts";
import { Boxes } from "./boxes.ts";
import type { Figure } from "./figure.ts";
import { geometryOf } from "./looks.ts";
import { materials } from "./materials.ts";

const DEPTH_M = 0.21;
const BLOCK_M = 0.052;

export class Hand {
  private readonly arm = new Boxes(materials.box, 2);
  private readonly block = new Mesh(undefined, materials.solid);
  private readonly shapes = new Map<number, BufferGeometry>();
  private mesher: Mesher;

  constructor(
    scene: Scene,
    private readonly camera: PerspectiveCamera,
    looks: readonly BlockLook[],
  ) {
    this.mesher = new Mesher(looks);
    this.block.matrixAutoUpdate = this.block.frustumCulled = false;
    scene.add(this.arm.mesh, this.block);
  }

  restyle(looks: readonly BlockLook[]): void {
    this.mesher = new Mesher(looks);
    this.shapes.forEach((shape) => shape.dispose());
    this.shapes.clear();
  }

  /** `figure` is absent while the hand is out of sight. */
  draw(now: number, figure: Figure | undefined, held: number | undefined): void {
    this.arm.mesh.visible = figure !== undefined;
    this.block.visible = figure !== undefined && held !== undefined;
    if (!figure) return;
    const { fov, aspect, matrixWorld } = this.camera;
    const [swing, halfHeight] = [figure.swing(now), DEPTH_M * Math.tan((fov * Math.PI) / 360)];
    const place = new Vector3(
      halfHeight * (Math.min(aspect * 0.62, 1.1) - swing * 0.35) + figure.gait * 0.005,
      halfHeight * (swing * 0.2 - 0.62) - Math.abs(figure.gait) * 0.005,
      -DEPTH_M - swing * 0.04,
    );
    const turn = new Euler(0.45 - swing * 0.8, 0.2 + swing * 0.4, 0);
    const frame = new Matrix4().makeRotationFromEuler(turn).setPosition(place).premultiply(matrixWorld);
    this.arm.clear();
    this.arm.add(frame, [0.004, -0.022, 0.04], [0.03, 0.03, 0.08], figure.outfit.skin);
    this.arm.add(frame, [0.004, -0.022, 0.12], [0.036, 0.036, 0.12], figure.outfit.shirt);
    this.arm.upload();
    if (held === undefined) return;
    this.block.geometry = this.shapeOf(held);
    this.block.matrix
      .copy(frame)
      .multiply(
        new Matrix4().makeRotationFromEuler(new Euler(-0.3, 0.1, 0)).scale(new Vector3().setScalar(BLOCK_M)),
      )
      .multiply(new Matrix4().makeTranslation(-0.5, -0.5, -0.5));
    this.block.matrixWorldNeedsUpdate = true;
  }

  private shapeOf(block: number): BufferGeometry {
    let shape = this.shapes.get(block);
    if (!shape) {
      const volume = emptyVolume();
      volume[cellIndex(0, 0, 0)] = block;
      this.shapes.set(block, (shape = geometryOf(this.mesher.mesh(volume).solid)));
    }
    return shape;
  }
}
