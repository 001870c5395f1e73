/** Every material, and the uniforms that they share. Colours go to the screen as they are written. */

import {
  Color,
  ColorManagement,
  DoubleSide,
  Matrix4,
  ShaderMaterial,
  type ShaderMaterialParameters,
  type Texture,
  Vector2,
  Vector3,
  Vector4,
} from "three";
import { STEPS_PER_CELL } from "../meshing/quads.ts";
import { GLOWS, PATTERNS } from "./looks.ts";
import airGlsl from "./shaders/air.glsl?raw";
import blockVert from "./shaders/block.vert?raw";
import boxFrag from "./shaders/box.frag?raw";
import boxVert from "./shaders/box.vert?raw";
import crackFrag from "./shaders/crack.frag?raw";
import glassFrag from "./shaders/glass.frag?raw";
import liquidFrag from "./shaders/liquid.frag?raw";
import skyFrag from "./shaders/sky.frag?raw";
import skyVert from "./shaders/sky.vert?raw";
import solidFrag from "./shaders/solid.frag?raw";
import surfaceGlsl from "./shaders/surface.glsl?raw";
import wallFrag from "./shaders/wall.frag?raw";
import wallVert from "./shaders/wall.vert?raw";

ColorManagement.enabled = false;

/** The colour of the film under whatever stands on the ground. */
export const SHADE = new Color(0x0a1020);

export const air = {
  sunDirection: { value: new Vector3(-0.42, 0.66, 0.62).normalize() },
  fogEnd: { value: 24 },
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
  images: { value: null as Texture | null },
};

function material(
  vertexShader: string,
  fragment: string,
  more: ShaderMaterialParameters = {},
): ShaderMaterial {
  const uniforms = { ...air, ...more.uniforms };
  return new ShaderMaterial({ ...more, vertexShader, fragmentShader: airGlsl + fragment, uniforms });
}

const BLOCKS = { ...PATTERNS, GLOWS, STEPS_PER_CELL };
const FILM = { transparent: true, depthWrite: false };
const SHEET = { ...FILM, side: DoubleSide, forceSinglePass: true };

export const materials = {
  solid: material(blockVert, surfaceGlsl + solidFrag, { defines: BLOCKS }),
  liquid: material(blockVert, surfaceGlsl + liquidFrag, { ...SHEET, defines: { ...BLOCKS, LIQUID: 1 } }),
  glass: material(blockVert, surfaceGlsl + glassFrag, { ...FILM, defines: BLOCKS }),
  sky: material(skyVert, skyFrag, { depthWrite: false }),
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
};

export function wallMaterial(): ShaderMaterial {
  return material(wallVert, wallFrag, {
    ...SHEET,
    uniforms: { tint: { value: new Vector3() }, strength: { value: 0 } },
  });
}
