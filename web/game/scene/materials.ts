/** Every material, and the uniforms that they share. Colours go to the screen as they are written. */

import {
  Color,
  ColorManagement,
  DoubleSide,
  LessDepth,
  Matrix4,
  ShaderMaterial,
  type ShaderMaterialParameters,
  type Texture,
  Vector2,
  Vector3,
  Vector4,
} from "three";
import { STEPS_PER_CELL } from "../meshing/quads.ts";
import { type Daylight, daylightAt, SKY_AXIS } from "./daylight.ts";
import { GLOWS, PATTERNS, TABLE } from "./looks.ts";
import airGlsl from "./shaders/air.glsl?raw";
import blockVert from "./shaders/block.vert?raw";
import boxFrag from "./shaders/box.frag?raw";
import boxVert from "./shaders/box.vert?raw";
import crackFrag from "./shaders/crack.frag?raw";
import cutoutGlsl from "./shaders/cutout.glsl?raw";
import glassFrag from "./shaders/glass.frag?raw";
import horizonFrag from "./shaders/horizon.frag?raw";
import horizonVert from "./shaders/horizon.vert?raw";
import imageGlsl from "./shaders/image.glsl?raw";
import liquidFrag from "./shaders/liquid.frag?raw";
import particleFrag from "./shaders/particle.frag?raw";
import particleVert from "./shaders/particle.vert?raw";
import skyFrag from "./shaders/sky.frag?raw";
import skyVert from "./shaders/sky.vert?raw";
import solidFrag from "./shaders/solid.frag?raw";
import surfaceGlsl from "./shaders/surface.glsl?raw";
import wallFrag from "./shaders/wall.frag?raw";
import wallVert from "./shaders/wall.vert?raw";

ColorManagement.enabled = false;

/** The colour of the film under whatever stands on the ground. */
export const SHADE = new Color(0x0a1020);

const daylight = Object.fromEntries(
  Object.entries(daylightAt(undefined)).map(([name, value]) => [name, { value }]),
) as { [Name in keyof Daylight]: { value: Daylight[Name] } };

export const air = {
  ...daylight,
  skyAxis: { value: SKY_AXIS },
  /** The view distance, by which loaded land and all on it have faded into what lies behind. */
  fogEnd: { value: 24 },
  backdrop: { value: null as Texture | null },
  clearness: { value: 0 },
  seconds: { value: 0 },
  shadowMap: { value: null as Texture | null },
  shadowMatrix: { value: new Matrix4() },
  hasShadows: { value: false },
  lampLevels: { value: null as Texture | null },
  lampCorner: { value: new Vector3() },
  hasLamps: { value: false },
  hexCentre: { value: new Vector2() },
  /** 0 in an owned zone. */
  hexInradius: { value: 1 },
  /** An owned zone's least x and z, then its greatest. */
  zoneBounds: { value: new Vector4() },
  /** An owned zone's own. */
  images: { value: null as Texture | null },
  /** The game's, by size. */
  textures: { value: [null, null, null, null] as (Texture | null)[] },
  faceTable: { value: null as Texture | null },
};

function material(
  vertexShader: string,
  fragment: string,
  more: ShaderMaterialParameters = {},
): ShaderMaterial {
  const uniforms = { ...air, ...more.uniforms };
  return new ShaderMaterial({ ...more, vertexShader, fragmentShader: airGlsl + fragment, uniforms });
}

const BLOCKS = { ...PATTERNS, ...TABLE, GLOWS, STEPS_PER_CELL };
const FACE = imageGlsl + cutoutGlsl + surfaceGlsl;
const FILM = { transparent: true, depthWrite: false };
const SHEET = { ...FILM, side: DoubleSide, forceSinglePass: true };

export const materials = {
  solid: material(blockVert, FACE + solidFrag, { defines: BLOCKS }),
  cutout: material(blockVert, FACE + solidFrag, { side: DoubleSide, defines: { ...BLOCKS, CUTOUT: 1 } }),
  liquid: material(blockVert, FACE + liquidFrag, { ...SHEET, defines: { ...BLOCKS, LIQUID: 1 } }),
  glass: material(blockVert, FACE + glassFrag, { ...FILM, depthFunc: LessDepth, defines: BLOCKS }),
  sky: material(skyVert, skyFrag, { depthWrite: false }),
  horizon: new ShaderMaterial({
    vertexShader: `#define IN_VERTEX_SHADER\n${airGlsl}${horizonVert}`,
    fragmentShader: horizonFrag,
    uniforms: { ...air, landReach: { value: 0 }, stride: { value: 1 } },
  }),
  box: material(boxVert, boxFrag),
  glow: material(boxVert, boxFrag, { defines: { GLOW: 1 } }),
  shade: material(boxVert, boxFrag, { ...FILM, defines: { SHADE: 1 } }),
  crack: material(boxVert, crackFrag, FILM),
  depth: new ShaderMaterial({
    vertexShader: blockVert,
    fragmentShader: "void main() { gl_FragColor = vec4(1.0); }",
    colorWrite: false,
    defines: BLOCKS,
  }),
  cutoutDepth: new ShaderMaterial({
    vertexShader: blockVert,
    fragmentShader: `${imageGlsl}${cutoutGlsl}void main() { gl_FragColor = vec4(firmColour(), 1.0); }`,
    colorWrite: false,
    allowOverride: false,
    defines: BLOCKS,
    uniforms: { faceTable: air.faceTable, images: air.images, textures: air.textures },
  }),
};

const { solid, cutout, liquid, glass, cutoutDepth, sky } = materials;

/**
 * Compiles a part of the shaders that a game or a player may never need. A software renderer pays for a branch even where it is
 * not taken. `TEXTURES_n` is one array of `air.textures`.
 */
export function enableInShaders(part: "NIGHT" | "FADE_TO_CLOUDS" | "TEXTURES" | `TEXTURES_${number}`): void {
  for (const shaded of part === "NIGHT" ? [sky] : [solid, cutout, liquid, glass, cutoutDepth]) {
    if (part in shaded.defines) continue;
    shaded.defines = { ...shaded.defines, [part]: 1 };
    shaded.needsUpdate = true;
  }
}

export function particleMaterial(): ShaderMaterial {
  return material(particleVert, particleFrag, { ...FILM, uniforms: { image: { value: null } } });
}

export function wallMaterial(): ShaderMaterial {
  return material(wallVert, wallFrag, {
    ...SHEET,
    uniforms: { tint: { value: new Vector3() }, strength: { value: 0 } },
  });
}
