/** The instances of one model, listed afresh each frame. Each surface takes one draw call at each level of detail. */

import {
  BufferAttribute,
  Color,
  DoubleSide,
  FrontSide,
  Group,
  InstancedBufferGeometry,
  Matrix4,
  Mesh,
  ShaderMaterial,
  Vector3,
} from "three";
import { air } from "../materials.ts";
import airGlsl from "../shaders/air.glsl?raw";
import modelFrag from "../shaders/model.frag?raw";
import modelVert from "../shaders/model.vert?raw";
import { blendPose, type Mix, nearestPose } from "./poses.ts";
import { COARSE_LEVELS, type Finish, type Shape, TEXELS_PER_BONE } from "./shape.ts";
import { Texels, TEXELS_PER_ROW } from "./texels.ts";

const TEXELS_PER_INSTANCE = 5;
/** Once a level has drawn this many, further instances take the next. */
const MOST_TRIANGLES = 250_000;
/** The rest jump from one baked pose to the next, which costs the CPU nothing. */
const MOST_BLENDED = 96;
/** In multiples of the model's longest side. */
const BLENDED_WITHIN = 20;
const WHITE = new Color(0xffffff);

export interface Instance {
  /** Without it, the idle pose. */
  mix?: Mix;
  /** For the pale greys of a voxel model. */
  tint?: Color;
  /** How red it is, from 0 to 1. */
  flash?: number;
  /** The meshes under its hand node then give way. */
  isHolding?: boolean;
}

interface Level {
  meshes: Mesh<InstancedBufferGeometry, ShaderMaterial>[];
  instances: Texels;
  triangles: number;
  distance: number;
}

const place = new Vector3();

export class Model {
  readonly group = new Group();
  /** Of its bounds. */
  readonly size: Vector3;
  readonly longestSide: number;
  private readonly levels: Level[];
  private readonly blended = new Texels();

  /** `eye` is the camera's position, which is read in each frame. */
  constructor(
    readonly shape: Shape,
    private readonly eye: Vector3,
  ) {
    this.size = shape.bounds.getSize(new Vector3());
    this.longestSide = Math.max(...this.size);
    const coarse = shape.surfaces.every(({ coarser }) => coarser.length > 0) ? COARSE_LEVELS : [];
    this.levels = [{ distance: 0 }, ...coarse].map(({ distance }, n) => this.makeLevel(n, distance));
    this.group.add(...this.levels.flatMap(({ meshes }) => meshes));
  }

  clear(): void {
    this.blended.clear();
    for (const { instances } of this.levels) instances.clear();
  }

  /** Add the nearest first. Returns the frame of the hand, if the instance holds something and has a hand node. */
  add(
    frame: Matrix4,
    { mix, tint = WHITE, flash = 0, isHolding = false }: Instance = {},
  ): Matrix4 | undefined {
    const { rig } = this.shape;
    const length = this.longestSide * frame.getMaxScaleOnAxis();
    const distance = place.setFromMatrixPosition(frame).distanceTo(this.eye) / length;
    let [poses, pose] = [rig?.baked, rig?.idle.first ?? 0];
    if (rig && mix) {
      const hasRoom = this.blended.length < MOST_BLENDED * rig.bones * TEXELS_PER_BONE;
      if (hasRoom && distance < BLENDED_WITHIN)
        [poses, pose] = [this.blended, blendPose(rig, mix, this.blended)];
      else pose = nearestPose(rig, mix);
    }

    const { instances } = this.levelAt(distance);
    const first = instances.reserve(TEXELS_PER_INSTANCE);
    instances.setMatrix(first, frame);
    const rest = [pose, Number(poses === this.blended), Number(isHolding), flash, tint.r, tint.g, tint.b];
    instances.numbers.set(rest, (first + 3) * 4);
    if (!isHolding || !rig?.hand) return undefined;
    const bone = poses?.getMatrix(pose + rig.hand.bone * TEXELS_PER_BONE, new Matrix4());
    return bone?.premultiply(frame).multiply(rig.hand.grip);
  }

  upload(): void {
    this.shape.rig?.baked.upload();
    this.blended.upload();
    for (const { meshes, instances } of this.levels) {
      instances.upload();
      for (const mesh of meshes) {
        mesh.geometry.instanceCount = instances.length / TEXELS_PER_INSTANCE;
        mesh.visible = instances.length > 0;
      }
    }
  }

  dispose(): void {
    this.group.removeFromParent();
    this.blended.dispose();
    this.shape.rig?.baked.dispose();
    for (const { meshes, instances } of this.levels) {
      instances.dispose();
      for (const { geometry, material } of meshes) {
        geometry.dispose();
        material.dispose();
      }
    }
    for (const { finish } of this.shape.surfaces) {
      finish.map?.dispose();
      finish.emissionMap?.dispose();
    }
  }

  private levelAt(distance: number): Level {
    const { levels } = this;
    const isFull = ({ instances, triangles }: Level) =>
      (instances.length / TEXELS_PER_INSTANCE) * triangles >= MOST_TRIANGLES;
    let n = 0;
    while (n + 1 < levels.length && (distance >= levels[n + 1].distance || isFull(levels[n]))) n++;
    return levels[n];
  }

  private makeLevel(n: number, distance: number): Level {
    const instances = new Texels();
    const meshes = this.shape.surfaces.map(({ geometry: { attributes, index }, coarser, finish }) => {
      const geometry = new InstancedBufferGeometry();
      geometry.setIndex(n === 0 ? index : new BufferAttribute(coarser[n - 1], 1));
      for (const [name, attribute] of Object.entries(attributes)) geometry.setAttribute(name, attribute);
      const mesh = new Mesh(geometry, this.materialOf(finish, instances));
      mesh.frustumCulled = mesh.visible = false;
      return mesh;
    });
    const triangles = meshes.reduce((sum, { geometry }) => sum + (geometry.index?.count ?? 0) / 3, 0);
    return { meshes, instances, triangles, distance };
  }

  private materialOf(finish: Finish, instances: Texels): ShaderMaterial {
    const { rig } = this.shape;
    const { map, emission = new Color(0), emissionMap, alphaCutoff = 0, isBlended = false } = finish;
    return new ShaderMaterial({
      vertexShader: modelVert,
      fragmentShader: airGlsl + modelFrag,
      transparent: isBlended,
      side: finish.isDoubleSided ? DoubleSide : FrontSide,
      forceSinglePass: true,
      defines: {
        TEXELS_PER_ROW,
        TEXELS_PER_BONE,
        TEXELS_PER_INSTANCE,
        RIGGED: rig !== undefined,
        MAP: map !== undefined,
        EMISSION_MAP: emissionMap !== undefined,
        CUT_OUT: alphaCutoff > 0,
        BLENDED: isBlended,
      },
      uniforms: {
        ...air,
        instances: instances.uniform,
        ...(rig && { bakedPoses: rig.baked.uniform, blendedPoses: this.blended.uniform }),
        map: { value: map },
        emission: { value: emission },
        emissionMap: { value: emissionMap },
        alphaCutoff: { value: alphaCutoff },
      },
    });
  }
}
