/** Merges a scene's meshes into as few surfaces as their materials allow. */

import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DoubleSide,
  type Matrix4,
  Mesh,
  type MeshStandardMaterial,
  NoColorSpace,
  type Object3D,
  SkinnedMesh,
  type Texture,
  Vector2,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Finish } from "../models/shape.ts";
import { ancestry, nameOf, type Skeleton } from "./skeleton.ts";

/** A blended surface hides what is drawn behind it later, so its clearest pixels are left out. */
const LEAST_BLENDED_ALPHA = 0.02;

/** An unlit one has no emission. */
type Material = Omit<MeshStandardMaterial, "emissive"> & { emissive?: Color };

export interface Merged {
  geometry: BufferGeometry;
  finish: Finish;
  /** For each vertex, the joint that moves it most, or else its mesh's node. */
  owners: Object3D[];
}

export function mergeMeshes(
  skeleton: Skeleton,
  hide: readonly string[],
  hand: Object3D | undefined,
): Merged[] {
  const groups = new Map<string, Merged[]>();
  skeleton.root.traverse((node) => {
    if (!(node instanceof Mesh) || !node.geometry.attributes.position?.count) return;
    if (ancestry(node).some((each) => hide.some((name) => name === nameOf(each)))) return;
    const finish = finishOf(node.material);
    const key = JSON.stringify({ ...finish, map: keyOf(finish.map), emissionMap: keyOf(finish.emissionMap) });
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push({ ...convert(node, skeleton, hand), finish });
  });
  return [...groups.values()].map((group) => ({
    geometry: mergeGeometries(group.map(({ geometry }) => geometry)),
    finish: group[0].finish,
    owners: group.flatMap(({ owners }) => owners),
  }));
}

/** Textures that differ only in their transform are alike, since that goes into the vertices. */
function keyOf(texture: Texture | undefined): unknown {
  return texture && [texture.source.uuid, texture.wrapS, texture.wrapT, texture.magFilter, texture.minFilter];
}

function finishOf(material: Material): Finish {
  // The scene's colours go to the screen as they are written, so sRGB is not decoded.
  const asWritten = (texture: Texture | null | undefined) =>
    texture ? Object.assign(texture, { colorSpace: NoColorSpace }) : undefined;
  return {
    map: asWritten(material.map),
    emission: material.emissive?.clone().multiplyScalar(material.emissiveIntensity).convertLinearToSRGB(),
    emissionMap: asWritten(material.emissiveMap),
    alphaCutoff: material.transparent ? LEAST_BLENDED_ALPHA : material.alphaTest,
    isBlended: material.transparent,
    isDoubleSided: material.side === DoubleSide,
  };
}

/** Into the attributes of `shaders/model.vert`. */
function convert(mesh: Mesh, skeleton: Skeleton, hand: Object3D | undefined): Omit<Merged, "finish"> {
  const { attributes, index } = mesh.geometry;
  const { count } = attributes.position;
  const material = mesh.material as Material;
  const geometry = new BufferGeometry();
  const add = (name: string, width: number, valueAt: (n: number) => number[]) => {
    const numbers = new Float32Array(count * width);
    for (let n = 0; n < count; n++) numbers.set(valueAt(n), n * width);
    geometry.setAttribute(name, new BufferAttribute(numbers, width));
  };
  const [vector, colour] = [new Vector3(), new Color()];
  const { position, normal, color } = attributes;
  add("position", 3, (n) => vector.fromBufferAttribute(position, n).toArray());
  add("normal", 3, (n) => (normal ? vector.fromBufferAttribute(normal, n).toArray() : []));
  add("paint", 4, (n) => {
    if (color) colour.fromBufferAttribute(color, n);
    else colour.setScalar(1);
    const { r, g, b } = colour.multiply(material.color).convertLinearToSRGB();
    return [r, g, b, material.opacity * (color?.itemSize === 4 ? color.getW(n) : 1)];
  });
  const [base, emission] = [material.map, material.emissiveMap].map((texture) => uvsOf(mesh, texture));
  add("uvs", 4, (n) => [...base(n), ...emission(n)]);

  // A node with several materials is a group of meshes that have no name.
  const node = ancestry(mesh).find((each) => nameOf(each) !== undefined) ?? mesh;
  const givesWay = Number(hand !== undefined && node !== hand && ancestry(node).includes(hand));
  add("givesWay", 1, () => [givesWay]);
  const order = Uint32Array.from(index?.array ?? Array(count).keys());
  geometry.setIndex(new BufferAttribute(order.subarray(0, order.length - (order.length % 3)), 1));

  if (mesh instanceof SkinnedMesh && mesh.skeleton && attributes.skinIndex && attributes.skinWeight) {
    const influences = influencesOf(mesh, skeleton);
    add("bones", 4, (n) => influences[n].map(({ bone }) => bone));
    add("weights", 4, (n) => influences[n].map(({ weight }) => weight));
    return { geometry, owners: influences.map(([most]) => (most ? skeleton.bones[most.bone].node : node)) };
  }
  const { bone, placement } = skeleton.carrierOf(mesh);
  add("bones", 4, () => [bone]);
  add("weights", 4, () => [1]);
  geometry.applyMatrix4(placement);
  unmirror(geometry, mesh.matrixWorld);
  return { geometry, owners: Array<Object3D>(count).fill(node) };
}

function uvsOf({ geometry }: Mesh, texture: Texture | null | undefined): (n: number) => number[] {
  const uvs = texture && geometry.attributes[`uv${texture.channel || ""}`];
  if (!texture || !uvs) return () => [0, 0];
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  return (n) => new Vector2(uvs.getX(n), uvs.getY(n)).applyMatrix3(texture.matrix).toArray();
}

/** For each vertex, the heaviest first. Joints that move no vertex never become bones. */
function influencesOf(mesh: SkinnedMesh, skeleton: Skeleton): { bone: number; weight: number }[][] {
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  const { bones: joints, boneInverses } = mesh.skeleton;
  const boneOfJoint: number[] = [];
  return Array.from({ length: skinIndex.count }, (_, n) =>
    [0, 1, 2, 3]
      .flatMap((slot) => {
        const [joint, weight] = [skinIndex.getComponent(n, slot), skinWeight.getComponent(n, slot)];
        if (!(weight > 0) || !joints[joint]) return [];
        return { bone: (boneOfJoint[joint] ??= skeleton.bone(joints[joint], boneInverses[joint])), weight };
      })
      .sort((a, b) => b.weight - a.weight),
  );
}

/** A mirrored mesh's triangles wind the other way. */
function unmirror({ index }: BufferGeometry, placement: Matrix4): void {
  if (placement.determinant() < 0) index?.array.reverse();
}
