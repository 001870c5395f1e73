/** The outline around the targeted block, and the chips that fly when something breaks. */

import type { Vec3 } from "@hexshard/sdk";
import { Color, Matrix4, Vector3 } from "three";
import { Boxes } from "./boxes.ts";
import { materials } from "./materials.ts";
import type { Stage } from "./stage.ts";

const MOST_CHIPS = 240;
const CHIP_SECONDS = 0.6;
const GRAVITY = 16;
/** Brighter than white, so that it stays white on a block's shaded side. */
const OUTLINE = new Color(1.6, 1.6, 1.6);

interface Chip {
  from: Vector3;
  velocity: Vector3;
  colour: Color;
  bornAt: number;
}

export class Effects {
  private readonly boxes = new Boxes(materials.box, MOST_CHIPS + 12);
  private chips: Chip[] = [];

  constructor(private readonly stage: Stage) {
    stage.scene.add(this.boxes.mesh);
  }

  burst(centre: Vec3, colour: number): void {
    const chips = Array.from({ length: 14 }, () => {
      const way = new Vector3().randomDirection();
      return {
        from: way.clone().multiplyScalar(0.35).add(centre),
        velocity: way.multiplyScalar(2).add({ x: 0, y: 3, z: 0 }),
        colour: new Color(colour).multiplyScalar(0.8 + Math.random() * 0.35),
        bornAt: performance.now(),
      };
    });
    this.chips = [...this.chips, ...chips].slice(-MOST_CHIPS);
  }

  draw(now: number, target: Vec3 | undefined): void {
    this.boxes.clear();
    if (target) this.outline(this.stage.local(target).addScalar(0.5));
    this.chips = this.chips.filter(({ bornAt }) => now - bornAt < CHIP_SECONDS * 1000);
    for (const { from, velocity, colour, bornAt } of this.chips) {
      const age = (now - bornAt) / 1000;
      const place = this.stage.local(from).addScaledVector(velocity, age);
      const size = 0.17 * (1 - (age / CHIP_SECONDS) ** 2);
      const frame = new Matrix4().makeRotationY(velocity.x * age * 5).setPosition(place);
      this.boxes.add(frame, [0, (-GRAVITY * age * age) / 2, 0], [size, size, size], colour);
    }
    this.boxes.upload();
  }

  private outline(centre: Vector3): void {
    const frame = new Matrix4().setPosition(centre);
    const thin = 0.008 + 0.0028 * centre.distanceTo(this.stage.camera.position);
    for (const a of [-0.5, 0.5]) {
      for (const b of [-0.5, 0.5]) {
        this.boxes.add(frame, [0, a, b], [1 + thin, thin, thin], OUTLINE);
        this.boxes.add(frame, [a, 0, b], [thin, 1 + thin, thin], OUTLINE);
        this.boxes.add(frame, [a, b, 0], [thin, thin, 1 + thin], OUTLINE);
      }
    }
  }
}
