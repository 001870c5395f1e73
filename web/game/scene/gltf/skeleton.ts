/** A glTF scene as one list of bones. The joints of its skins are bones, and so are the nodes that clips move. */

import { type AnimationClip, AnimationMixer, Group, Matrix4, type Object3D, PropertyBinding } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

/** Twice the nodes that the server allows, since a joint counts again for each skin that binds it otherwise. */
const MOST_BONES = 4096;
const IDENTITY = new Matrix4();

export interface Bone {
  node: Object3D;
  /** From its vertices' space to the node's. */
  inverseBind: Matrix4;
}

/** The node, its parent, and so on up. */
export function ancestry(node: Object3D): Object3D[] {
  const line = [node];
  node.traverseAncestors((ancestor) => line.push(ancestor));
  return line;
}

/** As the file spells it. The loader changes `name` to suit its own bindings. */
export function nameOf(node: Object3D): string | undefined {
  return node.userData.name as string | undefined;
}

export class Skeleton {
  /** Turns glTF's +z to +x, where the game has ahead. */
  readonly root = new Group().rotateY(Math.PI / 2);
  readonly bones: Bone[] = [];
  private readonly animated: ReadonlySet<unknown>;
  private readonly mixer: AnimationMixer;

  constructor({ scene, animations }: GLTF) {
    if (!scene) throw new Error("it has no scene");
    this.root.add(scene).updateMatrixWorld();
    this.mixer = new AnimationMixer(scene);
    const tracks = new Set(animations.flatMap((clip) => clip.tracks.map(({ name }) => name)));
    this.animated = new Set(
      [...tracks].map((name) =>
        PropertyBinding.findNode(scene, PropertyBinding.parseTrackName(name).nodeName),
      ),
    );
  }

  named(name: string | undefined): Object3D | undefined {
    let found: Object3D | undefined;
    if (name !== undefined)
      this.root.traverse((node) => (found ??= nameOf(node) === name ? node : undefined));
    return found;
  }

  /** The index of this bone, which is added if it is new. */
  bone(node: Object3D, inverseBind = IDENTITY): number {
    const known = this.bones.findIndex((bone) => bone.node === node && bone.inverseBind.equals(inverseBind));
    if (known >= 0) return known;
    if (this.bones.length === MOST_BONES)
      throw new Error(`it has more than ${MOST_BONES} joints and moving nodes`);
    return this.bones.push({ node, inverseBind }) - 1;
  }

  /** The bone that carries a node rigidly, and where the node is in that bone's space. */
  carrierOf(node: Object3D): { bone: number; placement: Matrix4 } {
    const placement = new Matrix4();
    let carrier = node;
    for (; carrier.parent && !this.animated.has(carrier); carrier = carrier.parent) {
      placement.premultiply(carrier.matrix);
    }
    return { bone: this.bone(carrier), placement };
  }

  /** Poses the nodes as the clip has them at each of the times, or at rest without one, and calls back there. */
  sample<Result>(clip: AnimationClip | undefined, times: readonly number[], read: () => Result): Result[] {
    const action = clip && this.mixer.clipAction(clip).play();
    const results = times.map((time) => {
      if (action) action.time = time;
      this.mixer.update(0);
      this.root.updateMatrixWorld();
      return read();
    });
    action?.stop();
    if (clip) this.mixer.uncacheClip(clip);
    return results;
  }

  /** Of each bone as it is posed now, from its vertices' space to the model's. */
  matrices(): Matrix4[] {
    return this.bones.map(({ node, inverseBind }) => node.matrixWorld.clone().multiply(inverseBind));
  }
}
