/** A module's part of the scene: its objects, their light and the camera, all in world coordinates. */

import {
  AmbientLight,
  DirectionalLight,
  Group,
  Material,
  type Mesh,
  type Object3D,
  Texture,
  Vector3,
} from "three";
import type * as Api from "../../../crates/rules/client/client.d.ts";
import { air } from "../scene/materials.ts";
import type { Stage } from "../scene/stage.ts";
import type { View } from "../scene/view.ts";
import type { Lifetime } from "./lifetime.ts";

export function sceneFor(view: View, lifetime: Lifetime): Pick<Api.Page, "world" | "camera" | "toScene"> {
  const { stage } = view;
  const { camera } = stage;
  const [world, carried] = [groupIn(stage.world, lifetime), groupIn(camera, lifetime)];
  addDaylight(view, lifetime);
  hideIfUndrawable(stage, [world, carried], lifetime);
  return {
    world,
    toScene: (point) => stage.local(point),
    camera: {
      get position() {
        return camera.position.clone().sub(stage.world.position);
      },
      get direction() {
        return camera.getWorldDirection(new Vector3());
      },
      group: carried,
      project: (point) => view.project(point),
      lookFrom(position, target) {
        camera.position.copy(stage.local(position));
        camera.lookAt(stage.local(target));
        camera.updateMatrixWorld();
      },
    },
  };
}

function groupIn(parent: Object3D, lifetime: Lifetime): Group {
  const group = new Group();
  parent.add(group);
  lifetime.defer(() => {
    group.removeFromParent();
    group.traverse(freeOnGpu);
  });
  return group;
}

function freeOnGpu(object: Object3D): void {
  const { geometry, material } = object as Partial<Mesh>;
  geometry?.dispose();
  for (const each of [material].flat()) {
    if (!(each instanceof Material)) continue;
    for (const value of Object.values(each)) if (value instanceof Texture) value.dispose();
    each.dispose();
  }
  // Instanced meshes and lights hold more of their own.
  (object as { dispose?(): void }).dispose?.();
}

/** The page's own shaders read `air`. These lights give three.js's materials the same. */
function addDaylight(view: View, lifetime: Lifetime): void {
  // Those materials divide by pi.
  const [sky, sun] = [new AmbientLight(0, Math.PI), new DirectionalLight(0, Math.PI)];
  groupIn(view.stage.scene, lifetime).add(sky, sun);
  const follow = () => {
    sky.color.copy(air.ambientColour.value);
    sun.color.copy(air.sunColour.value);
    sun.position.copy(air.sunDirection.value);
  };
  lifetime.defer(view.onFrame(follow));
}

/** An object that three.js cannot draw throws out of the whole frame, and would leave the player with no world. */
function hideIfUndrawable({ scene }: Stage, groups: Group[], lifetime: Lifetime): void {
  const { onBeforeRender, onAfterRender } = scene;
  let isRendering = false;
  scene.onBeforeRender = () => (isRendering = true);
  scene.onAfterRender = () => (isRendering = false);
  lifetime.defer(() => Object.assign(scene, { onBeforeRender, onAfterRender }));
  const hide = (event: ErrorEvent) => {
    const suspects = groups.filter(({ visible, children }) => visible && children.length > 0);
    if (!isRendering || suspects.length === 0) return;
    isRendering = false;
    for (const group of suspects) group.visible = false;
    event.preventDefault();
    lifetime.report(event.error);
  };
  addEventListener("error", hide, { signal: lifetime.signal });
}
