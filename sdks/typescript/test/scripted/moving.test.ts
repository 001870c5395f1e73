import { expect, test } from "vitest";
import { Stage, strides } from "./stage.js";

/** Metres in 10 ms. */
const WALK = 0.044;

test("the body moves before the server answers, and ends where the server has it", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  server.pace = 0;
  session.controls.forward = 1;
  await stage.run(500);
  expect(session.player.position.x).toBe(2.59);
  expect(session.player.velocity.x).toBeCloseTo(4.4);
  expect(server.body.position.x).toBe(500);

  server.pace = 4;
  session.controls.forward = 0;
  await stage.run(500);
  expect(server.body.position.x).toBe(2700);
  expect(session.player.position.x).toBe(2.7);
});

test("the drawn position runs evenly between steps", async () => {
  const stage = await Stage.playing();
  stage.session.controls.forward = 1;
  await stage.run(200);
  const drawn: number[] = [];
  await stage.run(1000, () => drawn.push(stage.session.renderPosition().x));
  expect(strides(drawn).least).toBeCloseTo(WALK, 6);
  expect(strides(drawn).most).toBeCloseTo(WALK, 6);
});

test("a correction is eased in, and a warp is shown at once", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  const warps = stage.record("warp");
  const moveTo = (x: number) => (server.body = { ...server.body, position: { ...server.body.position, x } });
  const drawn: number[] = [];
  moveTo(1500);
  await stage.run(1000, () => drawn.push(session.renderPosition().x));
  expect(strides(drawn).most).toBeLessThan(0.1);
  expect(drawn.at(-1)).toBeCloseTo(1.5, 3);
  expect(warps).toEqual([]);

  moveTo(2500);
  server.warps++;
  await stage.run(50);
  expect(session.renderPosition().x).toBe(2.5);
  expect(warps).toEqual([{ x: 2.5, y: 32, z: 0.5 }]);
});

test("with no chunks the body follows the server, and does not fall through the ground", async () => {
  const stage = await Stage.playing((stage) => stage.holdChunks());
  stage.latest.pace = 0;
  stage.session.controls.forward = 1;
  await stage.run(500);
  expect(stage.session.player.position).toEqual({ x: 0.5, y: 32, z: 0.5 });
  stage.latest.pace = 4;
  await stage.run(500);
  expect(stage.session.player.position).toEqual({ x: 4.79, y: 32, z: 0.5 });
});

test("a dead body does not move", async () => {
  const stage = await Stage.playing();
  const healths = stage.record("health");
  stage.latest.health = stage.latest.pace = 0;
  await stage.run(50);
  stage.session.controls.forward = 1;
  await stage.run(300);
  expect(stage.session.player).toMatchObject({ health: 0, position: { x: 0.5 } });
  expect(healths).toEqual([{ health: 0, previous: 100 }]);
});

test("a tap of jump between two steps counts, and wild controls are tamed", async () => {
  const stage = await Stage.playing();
  Object.assign(stage.session.controls, { jump: true, forward: 7, right: NaN, yaw: -Math.PI / 2 });
  stage.session.controls.jump = false;
  await stage.run(100);
  const held = { forward: 127, right: 0, yaw: 49_152, pitch: 0, run: false, crouch: false };
  expect(stage.latest.got("input").map(({ controls }) => controls)).toEqual([
    { ...held, jump: true },
    { ...held, jump: false },
  ]);
});

test("a swing names the tick at which others were drawn, once", async () => {
  const stage = await Stage.playing();
  await stage.run(15_000);
  stage.session.swing();
  await stage.run(200);
  const swings = stage.latest.got("input").flatMap(({ swing }) => swing ?? []);
  expect(swings).toEqual([299 & 255]);
});

test("steps keep the pace of a server that has slowed its clock", async () => {
  const stage = await Stage.playing();
  stage.latest.periodMs = 100;
  await stage.run(1000);
  const before = stage.latest.got("input").length;
  await stage.run(1000);
  expect(stage.latest.got("input").length - before).toBe(10);
});

test("a backlog at the server is drained", async () => {
  const stage = await Stage.playing();
  const server = stage.latest;
  const backlog = () => server.got("input").length - server.lastInput;
  server.pace = 0;
  await stage.run(1000);
  server.pace = 1;
  expect(backlog()).toBe(20);
  await stage.run(15_000);
  expect(backlog()).toBeLessThan(5);
});

test("a page that draws two frames a second walks at full speed", async () => {
  const stage = await Stage.playing();
  stage.session.controls.forward = 1;
  for (let frame = 0; frame < 10; frame++) await stage.freeze(500);
  expect(stage.latest.got("input")).toHaveLength(100);
  expect(stage.session.player.position.x).toBe(22.39);
});

test("a key that is handled late is not backdated", async () => {
  const stage = await Stage.playing();
  await stage.freeze(1000, () => (stage.session.controls.forward = 1));
  expect(stage.latest.got("input")).toHaveLength(20);
  expect(stage.session.player.position.x).toBe(0.5);
});

test("a hidden tab whose timers fire once a minute plays on", async () => {
  const stage = await Stage.playing((stage) => (stage.timerFloorMs = 60_000));
  await stage.run(5000);
  expect(stage.latest.lastInput).toBe(99);
  expect(stage.session.pingMs).toBe(50);
});

test("a frozen tab wakes with a bounded burst and keeps its connection", async () => {
  const stage = await Stage.playing();
  const statuses = stage.record("status");
  await stage.freeze(12_000);
  expect(stage.latest.got("input")).toHaveLength(40);
  await stage.run(1000);
  expect(statuses).toEqual([]);
  expect(stage.joins).toHaveLength(1);
});
