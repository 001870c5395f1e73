/** The outline around the targeted block, and the chips that fly when something breaks. */

import type { Box, Session, Vec3 } from "@hexshard/sdk";
import { Color, Matrix4, Vector3 } from "three";
import { Boxes } from "./boxes.ts";
import { materials } from "./materials.ts";
import type { Stage } from "./stage.ts";
import type { BlockTextures } from "./textures/block-textures.ts";

const MOST_CHIPS = 240;
const CHIP_SECONDS = 0.6;
const GRAVITY = 16;
const UNKNOWN_COLOUR = 0x888888;
/** Brighter than white, so that it stays white on a block's shaded side. */
const OUTLINE = new Color(1.6, 1.6, 1.6);

interface Chip {
  from: Vector3;
  velocity: Vector3;
  colour: Color;
  size: number;
  bornAt: number;
}

export class Effects {
  private readonly boxes = new Boxes(materials.box, MOST_CHIPS + 24);
  private chips: Chip[] = [];

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
    private readonly textures: BlockTextures,
  ) {
    stage.scene.add(this.boxes.mesh);
  }

  /** A burst of a block's own colours. At a `scale` of 1 the whole block breaks. */
  crumble(centre: Vec3, block: number, scale = 1): void {
    const swatches = this.textures.swatches(block);
    const colour = this.session.game.block(block)?.colour ?? UNKNOWN_COLOUR;
    this.scatter(centre, swatches.length > 0 ? swatches : [colour], scale);
  }

  burst(centre: Vec3, colour: number, scale = 1): void {
    this.scatter(centre, [colour], scale);
  }

  private scatter(centre: Vec3, colours: readonly number[], scale: number): void {
    const chips = Array.from({ length: 14 * scale }, () => {
      const way = new Vector3().randomDirection();
      return {
        from: way
          .clone()
          .multiplyScalar(0.35 * scale * scale)
          .add(centre),
        velocity: way.multiplyScalar(2 * scale).add({ x: 0, y: 3, z: 0 }),
        colour: new Color(colours[Math.floor(Math.random() * colours.length)]).multiplyScalar(
          0.8 + Math.random() * 0.35,
        ),
        size: 0.17 * scale,
        bornAt: performance.now(),
      };
    });
    this.chips = [...this.chips, ...chips].slice(-MOST_CHIPS);
  }

  draw(now: number, target: { cell: Vec3; boxes: readonly Box[] } | undefined): void {
    this.boxes.clear();
    target?.boxes.forEach((box) => this.outline(target.cell, box));
    this.chips = this.chips.filter(({ bornAt }) => now - bornAt < CHIP_SECONDS * 1000);
    for (const { from, velocity, colour, size: whole, bornAt } of this.chips) {
      const age = (now - bornAt) / 1000;
      const place = this.stage.local(from).addScaledVector(velocity, age);
      const size = whole * (1 - (age / CHIP_SECONDS) ** 2);
      const frame = new Matrix4().makeRotationY(velocity.x * age * 5).setPosition(place);
      this.boxes.add(frame, [0, (-GRAVITY * age * age) / 2, 0], [size, size, size], colour);
    }
    this.boxes.upload();
  }

  private outline(cell: Vec3, { min, max }: Box): void {
    const centre = new Vector3().addVectors(min, max).divideScalar(2).add(this.stage.local(cell));
    const { x, y, z } = new Vector3().subVectors(max, min);
    const frame = new Matrix4().setPosition(centre);
    const thin = 0.008 + 0.0028 * centre.distanceTo(this.stage.camera.position);
    for (const a of [-0.5, 0.5]) {
      for (const b of [-0.5, 0.5]) {
        this.boxes.add(frame, [0, a * y, b * z], [x + thin, thin, thin], OUTLINE);
        this.boxes.add(frame, [a * x, 0, b * z], [thin, y + thin, thin], OUTLINE);
        this.boxes.add(frame, [a * x, b * y, 0], [thin, thin, z + thin], OUTLINE);
      }
    }
  }
}
