import type { ModelLook } from "@hexshard/sdk";
import { Box3, Matrix4, Vector3 } from "three";
import { expect, test, vi } from "vitest";
import { type ClipName, characterGlb } from "../../../../testing/glb.ts";
import { buildShape } from "../gltf/build.ts";
import { parseGltf } from "../gltf/load.ts";
import { Actor, type Role } from "./actor.ts";
import { Model } from "./model.ts";

/** Draws the tests' character, whose hips are at 40% of its height, and gives what went to the model. */
async function stage(clips: ClipName[], tuning: Partial<ModelLook> = {}) {
  const look = { yaw: 0, hide: [], animations: clips, clips: { idle: "Idle" }, ...tuning } as ModelLook;
  const gltf = await parseGltf(new Uint8Array(characterGlb({ clips })).buffer, new Map());
  const model = new Model(await buildShape(gltf, look), new Vector3());
  const add = vi.spyOn(model, "add");
  const usual = { look, height: 2, isPlayer: true, isDead: false, isSeated: false, loop: undefined };
  return (actor: Actor, role: Partial<Role> = {}, now = 0) => {
    const hand = actor.draw(model, new Matrix4(), { ...usual, stance: "standing", ...role }, now);
    const [frame, instance] = add.mock.lastCall!;
    return { ...instance, hand, frame, box: new Box3().copy(model.shape.bounds).applyMatrix4(frame) };
  };
}

test("a model's own height and yaw go before the usual", async () => {
  expect((await stage(["Idle"]))(new Actor(1)).box.max.y).toBeCloseTo(2);
  const { box, frame } = (await stage(["Idle"], { height: 5, yaw: Math.PI / 2 }))(new Actor(1));
  expect([box.min.y, box.max.y].map(Math.round)).toEqual([0, 5]);
  expect(new Vector3(1, 0, 0).transformDirection(frame).z).toBeCloseTo(1);
});

test("a crowd is not in step", async () => {
  const draw = await stage(["Idle"]);
  const frames = Array.from({ length: 20 }, (_, id) => Math.round(draw(new Actor(id)).mix!.base.phase * 30));
  expect(new Set(frames).size).toBe(20);
});

test("a player with no clip for it sinks into a seat, crouches and falls, and a thing does not", async () => {
  const draw = await stage(["Idle"]);
  const settled = (role: Partial<Role>) => {
    const actor = new Actor(1);
    draw(actor, role);
    return draw(actor, role, 2000).box;
  };
  expect(settled({ isSeated: true }).min.y).toBeCloseTo(0.12 - 0.8);
  expect(settled({ stance: "crouching" }).max.y).toBeCloseTo(1.56);
  expect(settled({ isDead: true }).max.y).toBeLessThan(0.5);
  expect(settled({ isDead: true, isPlayer: false }).max.y).toBeCloseTo(2);
});

test("harm reddens a model and tips it back for a moment", async () => {
  const [draw, actor] = [await stage(["Idle"]), new Actor(1)];
  actor.flinch(1000);
  const [hurt, mended] = [1000, 1400].map((now) => draw(actor, {}, now));
  expect([hurt.flash, mended.flash]).toEqual([0.75, 0]);
  expect(hurt.box.min.x).toBeLessThan(mended.box.min.x - 0.1);
});

test.each(["hand.r", undefined])(
  "with %s as its hand it holds an item on its right, at the item's own size",
  async (node) => {
    const { hand } = (await stage(["Idle"], { hand: node }))(new Actor(1), { isHolding: true });
    expect(new Vector3().setFromMatrixPosition(hand!).z).toBeGreaterThan(0.4);
    expect(hand!.determinant()).toBeCloseTo(1);
  },
);
