/** Gives each kind of block its texture, and turns the mesher's output into geometry. */

import type { ArtFile, BlockType, Game, Vec3 } from "@hexshard/sdk";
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
  /** The look's red is a layer of the zone's images, and its green is 1 if the block is opaque. */
  IMAGE: 9,
  RUNGS: 10,
  DOOR: 11,
  /** The look's red and green are a row of the table of the game's textures. */
  TEXTURED: 12,
};

/** The layout of that table, in texels. */
export const TABLE = { ROW_TEXELS: 8, TABLE_WIDTH: 512 };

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
  if (shape === "door") return PATTERNS.DOOR;
  const isWooden = /(^|_)(oak|spruce|birch|crimson|warped|planks)(_|$)/.test(name);
  const guessed = isWooden ? PATTERNS.BOARDS : name.includes("brick") ? PATTERNS.BRICKS : PATTERNS.SPECKLED;
  return PATTERN_BY_NAME.get(name) ?? guessed;
}

/** How a block looks where it has no image. */
export function colouredLook(type: BlockType): number {
  return plainLook(type.colour) | (patternOf(type) << 24);
}

/** Undefined unless the game gives the block a texture. */
export function facesOf({ name }: BlockType, game: Game): readonly (ArtFile | undefined)[] | undefined {
  return game.presentation.item(name).faces;
}

/** Which of a mesh's surfaces has a block that is no liquid. A texture's clear parts show in the glass one alone. */
export function surfaceOf(type: BlockType, game: Game): "solid" | "glass" {
  return type.seeThrough || (type.nature !== "solid" && facesOf(type, game)) ? "glass" : "solid";
}

export interface LookSources {
  game: Game;
  /** The layers of an owned zone's own images, by block. They take the place of all others, but for a liquid's. */
  images: ReadonlyMap<number, number>;
  /** The row of the table of textures for a variant's id. */
  rowOf(variant: number): number;
}

/** One for each variant. */
export function looksOf(type: BlockType, { game, images, rowOf }: LookSources): BlockLook[] {
  const { id, solid, shape, nature, seeThrough, light } = type;
  const layer = solid ? images.get(id) : undefined;
  const image = layer === undefined ? undefined : layer | (Number(!seeThrough) << 8) | (PATTERNS.IMAGE << 24);
  const isTextured = image === undefined && facesOf(type, game) !== undefined;
  const lookOf = (variant: number) =>
    isTextured ? rowOf(id + variant) | (PATTERNS.TEXTURED << 24) : (image ?? colouredLook(type));
  // A cube that can be entered must not hide its neighbours' faces, or the world would be open from inside it.
  const isPlain = shape === "cube" && nature === "solid";
  const axes = ({ x, y, z }: Vec3) => [x, y, z];
  return type.variants.map((boxes, variant) => ({
    id: id + variant,
    solid,
    look: (lookOf(variant) | (light > 0 ? GLOWS << 24 : 0)) >>> 0,
    boxes: isPlain ? undefined : boxes.map(({ min, max }) => ({ min: axes(min), max: axes(max) })),
    seeThrough,
    isTextured,
    hasHoles: surfaceOf(type, game) === "glass",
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
