import type { ModelLook } from "@hexshard/sdk";
import { Box3, Matrix4, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { type CharacterOptions, characterGlb } from "../../../../testing/glb.ts";
import { blendPose, type Mix } from "../models/poses.ts";
import { type Shape, TEXELS_PER_BONE } from "../models/shape.ts";
import { Texels } from "../models/texels.ts";
import { buildShape } from "./build.ts";
import { parseGltf } from "./load.ts";

type Tuning = Partial<Pick<ModelLook, "hand" | "hide" | "clips">>;

const CLIPS = { idle: "Idle", walk: "Walk", attack: "Attack", die: "Death" };

async function load(options: CharacterOptions, tuning: Tuning = {}): Promise<Shape> {
  const gltf = await parseGltf(new Uint8Array(characterGlb(options)).buffer, new Map());
  return buildShape(gltf, { hand: "hand.r", hide: [], clips: CLIPS, ...tuning });
}

function at({ rig }: Shape, name: string, phase: number) {
  return { clip: rig!.clip(name)!, phase };
}

/** Where the vertex shader would put the vertices, without those that give way to an item. */
function vertices({ rig, surfaces }: Shape, mix: Mix): Vector3[] {
  const poses = new Texels();
  const first = blendPose(rig!, mix, poses);
  const { position, bones, givesWay } = surfaces[0].geometry.attributes;
  return Array.from({ length: position.count }, (_, n) =>
    new Vector3()
      .fromBufferAttribute(position, n)
      .applyMatrix4(poses.getMatrix(first + bones.getX(n) * TEXELS_PER_BONE, new Matrix4())),
  ).filter((_, n) => givesWay.getX(n) === 0);
}

const boundsIn = (shape: Shape, mix: Mix) => new Box3().setFromPoints(vertices(shape, mix));

describe.each([{ skinned: true }, { skinned: false }])("a character with %o", (options) => {
  test("is one surface, which faces +x with its right hand at +z", async () => {
    const shape = await load(options);
    const { surfaces, bounds, rig } = shape;
    expect(surfaces).toHaveLength(1);
    // The face sticks out in front.
    expect([bounds.min.x, bounds.max.x].map((x) => x.toFixed(2))).toEqual(["-1.00", "1.10"]);
    const hand = rig!.baked.getMatrix(rig!.idle.first + rig!.hand!.bone * TEXELS_PER_BONE, new Matrix4());
    expect(new Vector3().setFromMatrixPosition(hand).z).toBeCloseTo(2.1);
  });

  test("is measured in its idle pose, without hidden nodes", async () => {
    expect((await load(options)).bounds.max.y).toBeCloseTo(10);
    expect((await load(options, { clips: { idle: "Bow" } })).bounds.max.y).toBeCloseTo(5);
    const count = async (hide: string[]) => (await load(options, { hide })).surfaces[0].geometry.index!.count;
    expect((await count([])) - (await count(["hand.r"]))).toBe(36);
  });

  test("walks on the spot, and knows how far the clip would have gone", async () => {
    const shape = await load(options);
    for (const phase of [0, 0.25, 0.5, 1]) {
      expect(
        Math.abs(boundsIn(shape, { base: at(shape, "walk", phase) }).getCenter(new Vector3()).x),
      ).toBeLessThan(0.1);
    }
    expect(shape.rig!.clip("walk")!.travel).toBeCloseTo(12);
  });

  test("attacks with its arm while its legs keep running", async () => {
    const shape = await load(options);
    const [base, action] = [at(shape, "Run", 0.25), { ...at(shape, "attack", 1 / 3), share: 1 }];
    const feet = (mix: Mix) => Math.max(...vertices(shape, mix).map(({ x, y }) => (y < 3 ? x : 0)));
    expect(boundsIn(shape, { base, action: { ...action, legs: 0 } }).max.y).toBeGreaterThan(11);
    expect(feet({ base, action: { ...action, legs: 0 } })).toBeGreaterThan(3);
    expect(feet({ base, action: { ...action, legs: 1 } })).toBeLessThan(1);
  });
});

test("a clip is baked when it is first asked for, and once", async () => {
  const { rig } = await load({});
  const before = rig!.baked.length;
  expect([rig!.clip("Moonwalk"), rig!.clip("constructor"), rig!.baked.length]).toEqual([
    undefined,
    undefined,
    before,
  ]);
  expect(rig!.clip("die")).toBe(rig!.clip("Death"));
  expect(rig!.baked.length).toBe(before * 2);
});

test("an arm that serves as the hand holds an item at its far end", async () => {
  const { rig } = await load({ skinned: false }, { hand: "arm.r" });
  const { bone, grip } = rig!.hand!;
  const frame = rig!.baked.getMatrix(rig!.idle.first + bone * TEXELS_PER_BONE, new Matrix4()).multiply(grip);
  expect(new Vector3().setFromMatrixPosition(frame).y).toBeCloseTo(4);
  const blade = new Vector3(0, 1, 0).transformDirection(frame);
  expect(Math.min(blade.x, blade.y)).toBeGreaterThan(0.5);
});

test("a material's alpha, sides and emission are kept", async () => {
  const finishOf = async (material: object) => (await load({ material })).surfaces[0].finish;
  expect(await finishOf({})).toMatchObject({ alphaCutoff: 0, isBlended: false, isDoubleSided: false });
  expect(await finishOf({ alphaMode: "MASK", alphaCutoff: 0.3, doubleSided: true })).toMatchObject({
    alphaCutoff: 0.3,
    isDoubleSided: true,
  });
  const { isBlended, emission } = await finishOf({ alphaMode: "BLEND", emissiveFactor: [1, 0, 0.216] });
  expect([isBlended, emission?.getHexString("srgb-linear")]).toEqual([true, "ff0080"]);
});

test("a model with nothing left to draw is refused", async () => {
  await expect(load({ skinned: false }, { hide: ["hips"] })).rejects.toThrow("no triangles");
});

test("a buffer that is not one of the model's links is never fetched", async () => {
  const file = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, type: "VEC3", count: 3, min: [0, 0, 0], max: [1, 1, 1] },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "../secret.bin", byteLength: 36 }],
  };
  await expect(parseGltf(new TextEncoder().encode(JSON.stringify(file)).buffer, new Map())).rejects.toThrow(
    "it names ../secret.bin, which is not one of the game's files",
  );
});
