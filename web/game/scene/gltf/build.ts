/** Turns a parsed glTF scene into a shape: merges it, measures it in its idle pose, and finds its hips and hand. */

import type { ModelLook } from "@hexshard/sdk";
import { Box3, type BufferGeometry, Matrix4, type Object3D, Vector3 } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import type { Shape } from "../models/shape.ts";
import { mergeMeshes } from "./merge.ts";
import { BakingRig } from "./rig.ts";
import { coarsen } from "./simplify.ts";
import { ancestry, Skeleton } from "./skeleton.ts";

/** The hips are the deepest node from which this share of the vertices hangs. */
const BODY_SHARE = 0.9;
/** How far forward of upright an item points in a limb that gives it no axes. */
const CARRYING_TILT = 0.9;

/** In the idle pose. */
interface Vertex {
  place: Vector3;
  owner: Object3D;
}

export async function buildShape(
  gltf: GLTF,
  look: Pick<ModelLook, "hand" | "hide" | "clips">,
): Promise<Shape> {
  const skeleton = new Skeleton(gltf);
  const hand = skeleton.named(look.hand);
  const merged = mergeMeshes(skeleton, look.hide, hand);
  const idle = gltf.animations.find(({ name }) => name === look.clips.idle);
  const [[matrices, handFrame]] = skeleton.sample(
    idle,
    [0],
    () => [skeleton.matrices(), hand?.matrixWorld.clone()] as const,
  );
  const places = merged.map(({ geometry }) => posed(geometry, matrices));
  const body = merged.flatMap(({ geometry, owners }, surface) =>
    owners.flatMap((owner, n) =>
      geometry.attributes.givesWay.getX(n) ? [] : { owner, place: places[surface][n] },
    ),
  );
  const bounds = new Box3().setFromPoints(body.map(({ place }) => place));
  const length = Math.max(...bounds.getSize(new Vector3()));
  if (!(length > 0 && length < Infinity)) throw new Error("it has no triangles to draw");

  const hips = hipsOf(body) ?? skeleton.root;
  const rig = new BakingRig(skeleton, gltf.animations, look.clips, {
    length,
    hips,
    hand: hand && handFrame && { node: hand, grip: gripOf(hand, handFrame, body) },
    waist: hand && ancestry(hand).find(({ parent }) => parent === hips),
  });
  const surfaces = await Promise.all(
    merged.map(async ({ geometry, finish }, n) => ({
      geometry,
      finish,
      coarser: await coarsen(geometry, places[n], length),
    })),
  );
  return { surfaces, bounds, rig };
}

function posed({ attributes: { position, bones, weights } }: BufferGeometry, matrices: Matrix4[]): Vector3[] {
  const part = new Vector3();
  return Array.from({ length: position.count }, (_, n) => {
    const place = new Vector3();
    for (let slot = 0; slot < 4 && weights.getComponent(n, slot) > 0; slot++) {
      part.fromBufferAttribute(position, n).applyMatrix4(matrices[bones.getComponent(n, slot)]);
      place.addScaledVector(part, weights.getComponent(n, slot));
    }
    return place;
  });
}

function hipsOf(body: readonly Vertex[]): Object3D | undefined {
  const [owned, carried] = [new Map<Object3D, number>(), new Map<Object3D, number>()];
  for (const { owner } of body) owned.set(owner, (owned.get(owner) ?? 0) + 1);
  for (const [owner, count] of owned) {
    for (const node of ancestry(owner)) carried.set(node, (carried.get(node) ?? 0) + count);
  }
  return [...carried]
    .filter(([, count]) => count >= body.length * BODY_SHARE)
    .map(([node]) => node)
    .sort((a, b) => ancestry(b).length - ancestry(a).length)[0];
}

/**
 * A node with no vertices of its own is a socket, which the artist has placed and turned. Any other is a hand or
 * a whole arm, whose axes could point anywhere: it holds an item near its far end.
 */
function gripOf(hand: Object3D, frame: Matrix4, body: readonly Vertex[]): Matrix4 {
  const joint = new Vector3().setFromMatrixPosition(frame);
  const limb = body.filter(({ owner }) => owner === hand).map(({ place }) => place);
  if (limb.length === 0) return new Matrix4();
  const reach = limb.reduce((most, place) => Math.max(most, place.distanceTo(joint)), 0);
  const end = limb.filter((place) => place.distanceTo(joint) >= reach * 0.75);
  const middle = new Box3().setFromPoints(end).getCenter(new Vector3());
  return new Matrix4().makeRotationZ(-CARRYING_TILT).setPosition(middle).premultiply(frame.clone().invert());
}
