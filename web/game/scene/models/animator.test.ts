import type { Blocks } from "@hexshard/sdk";
import { expect, test } from "vitest";
import { type Action, Animator, type Doing } from "./animator.ts";
import { Motion } from "./motion.ts";
import type { Clip, Rig } from "./shape.ts";

const ALL = ["idle", "walk", "run", "jump", "attack", "die", "sit", "swim", "climb", "crouch", "Dance"];
const SIZE = { height: 2, scale: 1 };
type Change = Partial<Omit<Doing, "motion"> & Doing["motion"]>;

/** Each clip lasts a second. */
function player(names: string[], travel = 0) {
  const clips = new Map<string, Clip>(
    names.map((name, first) => [name, { first, frames: 31, seconds: 1, travel }]),
  );
  const rig = { idle: clips.get("idle"), clip: (name: string) => clips.get(name) } as Rig;
  const animator = new Animator(rig, 0);
  let now = 0;
  return (change: Change, seconds = 0.1, actions: Action[] = []) => {
    const motion = { speed: 0, rise: 0, isBackwards: false, isInAir: false, ...change };
    const doing: Doing = {
      motion,
      stance: "standing",
      isDead: false,
      isSeated: false,
      loop: undefined,
      ...change,
    };
    const mix = animator.advance(doing, actions, (now += seconds * 1000), seconds, SIZE);
    return { ...mix, name: names[mix.base.clip.first], phase: mix.base.phase };
  };
}

test.each<[Change, string, string]>([
  [{}, "idle", "idle"],
  [{ loop: "Dance" }, "Dance", "idle"],
  [{ speed: 4.4, loop: "Dance" }, "walk", "walk"],
  [{ speed: 6.4 }, "run", "walk"],
  [{ speed: 4.4, isInAir: true }, "jump", "walk"],
  [{ speed: 2, stance: "swimming" }, "swim", "walk"],
  [{ rise: 3, stance: "climbing", isInAir: true }, "climb", "walk"],
  [{ stance: "crouching" }, "crouch", "idle"],
  [{ speed: 9, isSeated: true }, "sit", "idle"],
  [{ speed: 4, isDead: true, loop: "Dance" }, "die", "idle"],
])("%o plays %s, or %s in a model that only idles and walks", (change, best, fallback) => {
  expect([player(ALL)(change).name, player(["idle", "walk"])(change).name]).toEqual([best, fallback]);
});

test("walking keeps pace with the ground, by the clip's root motion if it has any", () => {
  expect(player(ALL)({ speed: 2.8 }).phase).toBeCloseTo(0.1);
  expect(player(ALL)({ speed: 4.2 }).phase).toBeCloseTo(0.15);
  expect(player(ALL)({ speed: 2.8, isBackwards: true }).phase).toBeCloseTo(0.9);
  expect(player(ALL, 1.4)({ speed: 2.8 }).phase).toBeCloseTo(0.2);
});

test("a clip fades into the next, and dying ends on its last pose", () => {
  const play = player(ALL);
  play({});
  expect(play({ isDead: true }, 0.05).previous?.share).toBeCloseTo(2 / 3);
  expect(play({ isDead: true }, 5)).toMatchObject({ name: "die", phase: 1, previous: undefined });
  expect(player(ALL)({ isDead: true }).phase).toBe(1);
});

test("an action plays once, and one that the model lacks gives way to the next", () => {
  const play = player(ALL);
  const actions = ["Moonwalk", "attack"].map((name) => ({ name, at: 0, longestSeconds: 0.6 }));
  expect(play({}, 0.3, actions).action).toMatchObject({ phase: 0.5, share: 1 });
  expect(play({}, 0.4, actions).action).toBeUndefined();
});

test("a jump is in the air until it lands, and a step up or a teleport is nothing", () => {
  const motion = new Motion();
  const overGround = { raycast: ({ y }, _, reach) => (y <= reach ? {} : undefined) } as Pick<
    Blocks,
    "raycast"
  >;
  const fly = (heights: number[], x = 0) =>
    heights.map((y) => {
      motion.advance({ x, y, z: 0 }, 0, 0.05, overGround);
      return Number(motion.isInAir);
    });
  expect(fly([0, 0.25, 0.5, 0])).toEqual([0, 0, 0, 0]);
  expect(fly([0.4, 0.8, 1.1, 1.12, 1.1, 0.8, 0.4, 0])).toEqual([0, 1, 1, 1, 1, 1, 1, 0]);
  fly([0], 100);
  expect(motion.speed).toBe(0);
});
