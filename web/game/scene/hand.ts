/** The player's arm and what it holds, in first person. They are small and near, so no wall cuts them. */

import type { BlockType, Session } from "@hexshard/sdk";
import {
  type BufferGeometry,
  Euler,
  MathUtils,
  Matrix4,
  Mesh,
  type PerspectiveCamera,
  type Scene,
  Vector3,
} from "three";
import type { Choice } from "../hud/slots.ts";
import { isRanged } from "../kinds.ts";
import { type BlockLook, Mesher } from "../meshing/mesher.ts";
import { cellIndex, emptyVolume } from "../meshing/volume.ts";
import { Boxes } from "./boxes.ts";
import type { Figure } from "./figure.ts";
import { drawItem, MOST_PARTS } from "./items.ts";
import { geometryOf, surfaceOf } from "./looks.ts";
import { materials } from "./materials.ts";
import type { Models } from "./models/library.ts";

const DEPTH_M = 0.21;
const BLOCK_M = 0.052;
/** How much smaller an item is here than in a figure's hand. */
const ITEM_SCALE = 0.2;
/** Where a gun is gripped, in the camera's space. */
const GRIP = new Vector3(0.085, -0.088, -0.19);
/** From the forearm's frame to the middle of the fist. */
const FIST = new Matrix4().makeTranslation(0.004, -0.022, 0.012);
/** From a gun's grip to the frame of the forearm under it. */
const WRIST = new Matrix4().makeTranslation(-0.004, 0.008, -0.012);

const turned = (frame: Matrix4, turn: Euler) => new Matrix4().makeRotationFromEuler(turn).premultiply(frame);

export class Hand {
  private readonly arm = new Boxes(materials.box, 2 + MOST_PARTS);
  private readonly block = new Mesh(undefined, materials.solid);
  private readonly shapes = new Map<number, BufferGeometry>();
  private mesher: Mesher;
  /** How far the gun is lowered for a reload, from 0 to 1. */
  private lowered = 0;

  constructor(
    private readonly session: Session,
    scene: Scene,
    private readonly camera: PerspectiveCamera,
    private readonly models: Models,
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
  draw(now: number, seconds: number, figure: Figure | undefined, { block, item }: Choice): void {
    this.arm.mesh.visible = figure !== undefined;
    this.block.visible = figure !== undefined && block !== undefined;
    if (!figure) return;
    this.lowered = MathUtils.damp(this.lowered, this.session.magazine()?.reloadMs ? 1 : 0, 12, seconds);
    const frame = isRanged(item) ? this.aiming(now, figure) : this.carrying(now, figure);
    this.arm.clear();
    const forearm = isRanged(item) ? turned(frame, new Euler(0.5, 0.25, 0)).multiply(WRIST) : frame;
    this.arm.add(forearm, [0.004, -0.022, 0.04], [0.03, 0.03, 0.08], figure.outfit.skin);
    this.arm.add(forearm, [0.004, -0.022, 0.12], [0.036, 0.036, 0.12], figure.outfit.shirt);
    if (item) {
      const grip = isRanged(item)
        ? frame.clone()
        : turned(frame.clone().multiply(FIST), new Euler(-0.75, 0.35, 0.1));
      // An item points along +x, and the camera looks along -z.
      const hand = turned(grip, new Euler(0, Math.PI / 2, 0)).scale(new Vector3().setScalar(ITEM_SCALE));
      drawItem(this.arm, this.models, hand, item.id, this.session.game);
    }
    this.arm.upload();
    if (!block) return;
    this.block.geometry = this.shapeOf(block);
    this.block.material = materials[surfaceOf(block, this.session.game)];
    // A thin block is held by its middle, with its face to the player.
    const isThin = block.shape === "panel" || block.shape === "door";
    this.block.matrix
      .copy(turned(frame, new Euler(-0.3, isThin ? 1.4 : 0.1, 0)))
      .scale(new Vector3().setScalar(BLOCK_M))
      .multiply(new Matrix4().makeTranslation(isThin ? -0.9 : -0.5, -0.5, -0.5));
    this.block.matrixWorldNeedsUpdate = true;
  }

  private aiming(now: number, figure: Figure): Matrix4 {
    const recoil = figure.recoil(now);
    const sway = new Vector3(
      figure.gait * 0.003,
      -Math.abs(figure.gait) * 0.003 - this.lowered * 0.01,
      recoil * 0.02,
    );
    return new Matrix4()
      .makeRotationFromEuler(new Euler(recoil * 0.14 + this.lowered * 0.45, this.lowered * 0.8, 0))
      .setPosition(sway.add(GRIP))
      .premultiply(this.camera.matrixWorld);
  }

  private carrying(now: number, figure: Figure): Matrix4 {
    const { fov, aspect, matrixWorld } = this.camera;
    const [swing, halfHeight] = [figure.swing(now), DEPTH_M * Math.tan((fov * Math.PI) / 360)];
    const place = new Vector3(
      halfHeight * (Math.min(aspect * 0.62, 1.1) - swing * 0.35) + figure.gait * 0.005,
      halfHeight * (swing * 0.2 - 0.62) - Math.abs(figure.gait) * 0.005,
      -DEPTH_M - swing * 0.04,
    );
    const turn = new Euler(0.45 - swing * 0.8, 0.2 + swing * 0.4, 0);
    return new Matrix4().makeRotationFromEuler(turn).setPosition(place).premultiply(matrixWorld);
  }

  private shapeOf(block: BlockType): BufferGeometry {
    const { id } = block;
    let shape = this.shapes.get(id);
    if (!shape) {
      const volume = emptyVolume();
      volume[cellIndex(0, 0, 0)] = id;
      shape = geometryOf(this.mesher.mesh(volume)[surfaceOf(block, this.session.game)]);
      this.shapes.set(id, shape);
    }
    return shape;
  }
}
