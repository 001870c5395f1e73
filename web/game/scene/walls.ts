/** The walls that stand on shut borders, on the world's rim and around an owned zone. */

import { type HexPlace, neighbour, type OwnedPlace, ringOf, type Session } from "@hexshard/sdk";
import { type Group, MathUtils, Mesh, PlaneGeometry } from "three";
import { wallMaterial } from "./materials.ts";

const HEIGHT_M = 400;
const RIM_TINT = [0.62, 0.45, 1];
const SHUT_TINT = [1, 0.5, 0.15];
const BOUNDS_TINT = [0.55, 0.9, 1];

interface Span {
  from: { x: number; z: number };
  to: { x: number; z: number };
  height: number;
  tint: number[];
  /** From 0, for an open border, to 1. */
  strength: number;
}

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
    const { place } = this.session;
    const spans = place.kind === "hex" ? this.spansOfHex(place) : spansOfZone(place);
    this.walls.forEach((wall, direction) => {
      const span = spans.at(direction);
      const wanted = span?.strength ?? 0;
      const { tint, strength } = wall.material.uniforms;
      // Fading in spares the eye a neighbour that is only shut for the moment that it takes to wake.
      strength.value = MathUtils.damp(strength.value, wanted, wanted > 0 ? 2.5 : 6, seconds);
      wall.visible = span !== undefined && strength.value > 0.02;
      if (!span || !wall.visible) return;
      const { from, to, height } = span;
      tint.value.fromArray(span.tint);
      wall.position.set((from.x + to.x) / 2, height / 2, (from.z + to.z) / 2);
      wall.rotation.y = Math.atan2(from.z - to.z, to.x - from.x);
      wall.scale.set(Math.hypot(to.x - from.x, to.z - from.z), height, 1);
    });
  }

  private spansOfHex({ hex, grid, rings }: HexPlace): Span[] {
    return grid.corners(hex).map((from, direction, corners) => {
      const isRim = ringOf(neighbour(hex, direction)) > rings;
      const isShut = isRim || this.session.borders[direction].state === "shut";
      const tint = isRim ? RIM_TINT : SHUT_TINT;
      return { from, to: corners[(direction + 1) % 6], height: HEIGHT_M, tint, strength: Number(isShut) };
    });
  }
}

/** They stand just outside, clear of the blocks at the edge, and are faint as they are never far. */
function spansOfZone({ size }: OwnedPlace): Span[] {
  const [low, east, south] = [-0.05, size.x + 0.05, size.z + 0.05];
  const corners = [
    { x: low, z: low },
    { x: east, z: low },
    { x: east, z: south },
    { x: low, z: south },
  ];
  return corners.map((from, n) => ({
    from,
    to: corners[(n + 1) % 4],
    height: size.y,
    tint: BOUNDS_TINT,
    strength: 0.45,
  }));
}
