/** The frames around an owned zone's sub-zones, and around one that is being drawn. */

import type { Session, SubZone, Vec3 } from "@hexshard/sdk";
import { Box3, Color, Matrix4, Vector3 } from "three";
import { type Box, STANDINGS, standingIn } from "../sub-zones.ts";
import { Boxes } from "./boxes.ts";
import { materials } from "./materials.ts";
import type { Stage } from "./stage.ts";

const MOST_FRAMES = 128;
const EDGES = 12;
const THICKNESS_M = 0.09;
const DRAFT = new Color(0xffffff);

const spaceOf = ({ min, max }: Box) => new Box3(new Vector3().copy(min), new Vector3(1, 1, 1).add(max));

export class Outlines {
  /** The box that the player is drawing. */
  draft: Box | undefined;
  private readonly edges = new Boxes(materials.glow, (MOST_FRAMES + 1) * EDGES);

  constructor(
    private readonly session: Session,
    private readonly stage: Stage,
  ) {
    stage.scene.add(this.edges.mesh);
  }

  draw(): void {
    const { place, player } = this.session;
    this.edges.mesh.visible = place.kind === "owned";
    if (place.kind !== "owned") return;
    this.edges.clear();
    for (const subZone of nearest(place.subZones, player.position)) {
      this.frame(subZone, new Color(STANDINGS[standingIn(subZone)].colour));
    }
    if (this.draft) this.frame(this.draft, DRAFT);
    this.edges.upload();
  }

  private frame(box: Box, colour: Color): void {
    const space = spaceOf(box);
    const placed = new Matrix4().setPosition(this.stage.local(space.getCenter(new Vector3())));
    // Set in a little, so that neighbours' frames lie side by side.
    const size = space.getSize(new Vector3()).subScalar(THICKNESS_M * 0.9);
    for (let edge = 0; edge < EDGES; edge++) {
      const along = edge >> 2;
      const [centre, extent] = [new Vector3(), new Vector3().setScalar(THICKNESS_M)];
      extent.setComponent(along, size.getComponent(along) + THICKNESS_M);
      for (const bit of [0, 1]) {
        const axis = (along + 1 + bit) % 3;
        centre.setComponent(axis, size.getComponent(axis) * (((edge >> bit) & 1) - 0.5));
      }
      this.edges.add(placed, centre.toArray(), extent.toArray(), colour);
    }
  }
}

function nearest(subZones: readonly SubZone[], position: Vec3): readonly SubZone[] {
  if (subZones.length <= MOST_FRAMES) return subZones;
  const here = new Vector3().copy(position);
  return subZones
    .map((subZone) => ({ subZone, metres: spaceOf(subZone).distanceToPoint(here) }))
    .sort((a, b) => a.metres - b.metres)
    .slice(0, MOST_FRAMES)
    .map(({ subZone }) => subZone);
}
