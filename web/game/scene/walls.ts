/** The walls that stand on shut borders and on the world's rim. */

import { neighbour, ringOf, type Session } from "@hexshard/sdk";
import { type Group, MathUtils, Mesh, PlaneGeometry } from "three";
import { wallMaterial } from "./materials.ts";

const HEIGHT_M = 400;
const RIM_TINT = [0.62, 0.45, 1];
const SHUT_TINT = [1, 0.5, 0.15];

export class Walls {
  private readonly walls = Array.from({ length: 6 }, () => new Mesh(new PlaneGeometry(), wallMaterial()));

  constructor(
    private readonly session: Session,
    world: Group,
  ) {
    world.add(...this.walls);
    // After the water, which is see-through too.
    for (const wall of this.walls) wall.renderOrder = 2;
    session.on("handoff", () => this.walls.forEach((wall) => (wall.material.uniforms.strength.value = 0)));
  }

  update(seconds: number): void {
    const { hex, grid, rings } = this.session.place;
    const corners = grid.corners(hex);
    this.walls.forEach((wall, direction) => {
      const isRim = ringOf(neighbour(hex, direction)) > rings;
      const isShut = isRim || this.session.borders[direction].state === "shut";
      const { tint, strength } = wall.material.uniforms;
      // Fading in spares the eye a neighbour that is only shut for the moment that it takes to wake.
      strength.value = MathUtils.damp(strength.value, Number(isShut), isShut ? 2.5 : 6, seconds);
      wall.visible = strength.value > 0.02;
      if (!wall.visible) return;
      tint.value.fromArray(isRim ? RIM_TINT : SHUT_TINT);
      const [from, to] = [corners[direction], corners[(direction + 1) % 6]];
      wall.position.set((from.x + to.x) / 2, HEIGHT_M / 2, (from.z + to.z) / 2);
      wall.rotation.y = Math.atan2(from.z - to.z, to.x - from.x);
      wall.scale.set(grid.radius, HEIGHT_M, 1);
    });
  }
}
