/** Gives each kind of block its texture, and turns the mesher's output into geometry. */

import type { BlockType, Vec3 } from "@hexshard/sdk";
import {
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Sphere,
  Vector3,
} from "three";
import { type BlockLook, plainLook } from "../meshing/mesher.ts";
import type { Surface } from "../meshing/quads.ts";

/** The solid shader's patterns. A kind with an unfamiliar name is speckled. */
export const PATTERNS = {
  PLAIN: 0,
  GRASS: 1,
  FINE: 2,
  LEAVES: 3,
  BARK: 4,
  BOARDS: 5,
  BRICKS: 6,
  PANEL: 7,
  SPECKLED: 8,
  /** The look's red is a layer of the zone's images. */
  IMAGE: 9,
  RUNGS: 10,
  DOOR: 11,
};

/** Added to the pattern of a block that gives light. */
export const GLOWS = 128;

const PATTERN_BY_NAME = new Map([
  ["grass", PATTERNS.GRASS],
  ["sand", PATTERNS.FINE],
  ["snow", PATTERNS.FINE],
  ["leaves", PATTERNS.LEAVES],
  ["wood", PATTERNS.BARK],
  ["planks", PATTERNS.BOARDS],
  ["brick", PATTERNS.BRICKS],
  ["slate", PATTERNS.PANEL],
  ["gold", PATTERNS.PANEL],
]);

function patternOf({ name, shape, nature }: BlockType): number {
  if (nature === "climbable") return shape === "panel" ? PATTERNS.RUNGS : PATTERNS.LEAVES;
  return shape === "door" ? PATTERNS.DOOR : (PATTERN_BY_NAME.get(name) ?? PATTERNS.SPECKLED);
}

/** One for each variant. A zone's `images` take the place of colours and patterns, but for a liquid's. */
export function looksOf(type: BlockType, images: ReadonlyMap<number, number>): BlockLook[] {
  const { id, colour, solid, shape, nature, seeThrough, light } = type;
  const own = (solid && images.get(id)) || plainLook(colour) | (patternOf(type) << 24);
  const look = (own | (light > 0 ? GLOWS << 24 : 0)) >>> 0;
  // A cube that can be entered must not hide its neighbours' faces, or the world would be open from inside it.
  const isPlain = shape === "cube" && nature === "solid";
  const axes = ({ x, y, z }: Vec3) => [x, y, z];
  return type.variants.map((boxes, variant) => ({
    id: id + variant,
    solid,
    look,
    boxes: isPlain ? undefined : boxes.map(({ min, max }) => ({ min: axes(min), max: axes(max) })),
    seeThrough,
    light,
  }));
}

export function geometryOf({ vertices, fractions, indices }: Surface): BufferGeometry {
  const bytes = new InterleavedBuffer(new Uint8Array(vertices.buffer), 8);
  const geometry = new BufferGeometry()
    .setAttribute("corner", new InterleavedBufferAttribute(bytes, 4, 0))
    .setAttribute("look", new InterleavedBufferAttribute(bytes, 4, 4))
    .setIndex(new BufferAttribute(indices, 1));
  // Without the attribute the shader reads zeroes.
  if (fractions) geometry.setAttribute("fraction", new BufferAttribute(new Uint8Array(fractions.buffer), 4));
  geometry.boundingSphere = new Sphere(new Vector3(16, 16, 16), 16 * Math.sqrt(3));
  return geometry;
}
