import { expect, test } from "vitest";
import * as say from "./frames.js";
import { EAST, Stage, strides } from "./stage.js";
import { BO, showWalker } from "./walker.js";

const at = (x: number) => ({ x, y: 32, z: 0 });

test("an entity enters with its description, changes, and leaves; the player is not among them", async () => {
  const stage = await Stage.playing();
  const [entered, described, left] = (["enter", "describe", "leave"] as const).map((name) =>
    stage.record(name),
  );
  stage.latest.send(
    say.describe(say.SELF, "Ada", 100),
    say.describe(BO, "Bo", 100),
    say.snapshot(1, [say.SELF, at(0)], [BO, at(3)]),
  );
  expect([...stage.session.entities.values()]).toEqual(entered);
  expect(entered.map(({ name }) => name)).toEqual(["Bo"]);
  expect(entered[0].pose().position).toEqual(at(3));
  expect(stage.session.player.name).toBe("Ada");

  stage.latest.send(say.describe(BO, "Bo", 75));
  expect(described.map(({ health }) => health)).toEqual([75]);
  await stage.run(1000);
  stage.latest.send(say.forget(1));
  expect(left).toEqual(entered);
  stage.latest.send(say.snapshot(1, [BO, at(9)]));
  expect(stage.session.entities.get(BO)).toMatchObject({ name: "Bo", health: 75 });
  expect(stage.session.entities.get(BO)!.pose().position).toEqual(at(9));
});

test("an entity that changes page within a frame neither leaves nor has a twin", async () => {
  const stage = await Stage.playing();
  stage.latest.send(say.snapshot(1, [BO, at(15)]));
  await stage.run(1000);
  const [entered, left] = [stage.record("enter"), stage.record("leave")];
  stage.latest.send(say.key(1, [0]), say.key(2, [], [BO, at(16)]));
  stage.latest.send(say.key(1, [], [BO, at(15)]), say.key(2, [0]));
  expect([entered, left, stage.session.entities.size]).toEqual([[], [], 1]);
});

test.each([
  ["near", 0, 100],
  ["far", 60, 250],
] as const)("a %s walker is drawn evenly, a little in the past", async (rate, startX, delayMs) => {
  const stage = await Stage.playing();
  showWalker(stage, stage.latest, startX, rate);
  await stage.run(1000);
  const drawn: number[] = [];
  const draw = () => drawn.push(stage.session.entities.get(BO)!.pose().position.x);
  await stage.run(1000, draw);
  expect(strides(drawn).least).toBeCloseTo(0.04, 6);
  expect(strides(drawn).most).toBeCloseTo(0.04, 6);
  expect(drawn.at(-1)).toBeCloseTo(startX + (2000 - delayMs) * 0.004, 6);
});

test("frames that a busy page reads late are dated by their ticks", async () => {
  const stage = await Stage.playing();
  showWalker(stage, stage.latest, 0, "near");
  await stage.run(1000);
  await stage.freeze(600);
  expect(stage.session.entities.get(BO)!.pose().position.x).toBeCloseTo(1500 * 0.004, 6);
});

test("an entity that has rested starts from where it stood, and a teleported one does not glide", async () => {
  const stage = await Stage.playing();
  stage.latest.send(say.snapshot(1, [BO, at(3)]));
  const moves: Record<number, number> = { 64: 3.8, 80: 90 };
  stage.latest.script = (tick) => (tick in moves ? [say.key(1, [0], [BO, at(moves[tick])])] : []);
  const drawn: number[] = [];
  await stage.run(5000, () => drawn.push(stage.session.entities.get(BO)!.pose().position.x));
  expect(strides(drawn.filter((x) => x < 90)).most).toBeLessThan(0.45);
  expect(drawn.filter((x) => x > 3.8 && x < 90)).toEqual([]);
  expect(drawn.at(-1)).toBe(90);
});

test("across a handoff a walker walks on, and those whom the new server lacks go after a second", async () => {
  const stage = await Stage.playing();
  const old = stage.latest;
  showWalker(stage, old, 0, "near");
  old.send(say.snapshot(7, [6, at(5)]), say.borderOpen(0, "s2"));
  await stage.run(1000);
  const [entered, left] = [stage.record("enter"), stage.record("leave")];
  const drawn: number[] = [];
  const draw = () => drawn.push(stage.session.entities.get(BO)!.pose().position.x);
  await stage.run(200, draw);

  const next = stage.latest;
  old.isTicking = false;
  await stage.run(50, draw);
  next.number = 9003;
  showWalker(stage, next, 0, "near");
  next.welcome(2, { hex: EAST, from: old });
  await stage.run(900, draw);
  expect(left).toEqual([]);
  await stage.run(400, draw);

  expect(strides(drawn).least).toBeCloseTo(0.04, 6);
  expect(strides(drawn).most).toBeCloseTo(0.04, 6);
  expect([entered, left.map(({ id }) => id)]).toEqual([[], [6]]);
});
