import { expect, test } from "vitest";
import * as say from "./frames.js";
import { LADDER, MECHANICS, SLAB, TRUCK_KIND } from "./manifest.js";
import { EAST, near, Stage, STONE, strides } from "./stage.js";
import { BO } from "./walker.js";

const TRUCK = 7;
const SEAT = 6;
const FAULTLESS = { corrections: 0, largestCorrectionMm: 0 };
const UPWARDS = { x: 0, y: 500, z: 0 };

/** Three inputs are always on their way, so every You is followed by a replay. */
async function withMechanics(prepare?: (stage: Stage) => void) {
  const stage = await Stage.playing(prepare);
  const { session, latest: server } = stage;
  server.adopt(MECHANICS);
  server.lagTicks = 3;
  return { stage, session, server };
}

/** With the east border open and a standby beyond it. */
async function atOpenBorder() {
  const { stage, session, server: old } = await withMechanics();
  old.openEdges = 1;
  old.send(say.borderOpen(0, "s2"));
  await stage.run(50);
  stage.latest.lagTicks = 3;
  return { stage, session, old, next: stage.latest };
}

test("a change of speed and a throw hold from the next input, with no correction", async () => {
  const { stage, session, server } = await withMechanics();
  session.controls.forward = 1;
  await stage.run(500);
  server.send(server.adjust({ walkSpeed: 400 }));
  await stage.run(500);
  expect(session.player.velocity.x).toBeCloseTo(8);

  server.send(
    server.adjust({ walkSpeed: 400 }, UPWARDS),
    server.adjust({ gravity: 30 }, { x: 0, y: 0, z: 300 }),
  );
  const heights: number[] = [];
  await stage.run(2500, () => heights.push(session.player.position.y));
  expect(Math.max(...heights)).toBeGreaterThan(35.5);
  expect(session.player).toMatchObject({ grounded: true, velocity: near(4.4, 0, 0) });
  expect(session.player.position.z).toBeGreaterThan(1);
  expect(new Set(server.got("input").map(({ adjusted }) => adjusted))).toEqual(new Set([0, 1, 3]));
  expect(session.stats).toEqual(FAULTLESS);
});

test("an adjustment and the mechanics outlast a crossing, and so does one that the old server sends late", async () => {
  const { stage, session, old, next } = await atOpenBorder();
  old.send(old.adjust({}));
  old.send(old.adjust({ walkSpeed: 80 }));
  Object.assign(session.controls, { forward: 1, crouch: true });
  await stage.run(500);
  const late = old.adjust({ walkSpeed: 80, runSpeed: 80 }, UPWARDS);
  old.isTicking = false;
  next.openEdges = 0b111111;
  next.welcome(2, { from: old });
  old.send(late);
  await stage.run(200);
  expect(session.player.position.y).toBeGreaterThan(33);
  await stage.run(1500);
  expect([session.stance(), session.player.velocity.x]).toEqual(["crouching", expect.closeTo(1.6)]);
  expect(session.stats).toEqual(FAULTLESS);
});

test("once the new server has adjusted, only the impulse of the old one's counts", async () => {
  const { stage, session, old, next } = await atOpenBorder();
  next.welcome(2, { from: old });
  next.pace = 0;
  next.send(say.adjust({ number: 9, overrides: { walkSpeed: 20 }, impulse: { x: 0, y: 0, z: 0 } }));
  old.send(say.adjust({ number: 1, overrides: { walkSpeed: 400 }, impulse: UPWARDS }));
  session.controls.forward = 1;
  await stage.run(200);
  expect(next.got("input").at(-1)?.adjusted).toBe(9);
  expect(session.player).toMatchObject({ grounded: false, velocity: { x: 0.4 } });
});

test("a reconnect starts with no adjustment and the default mechanics", async () => {
  const { stage, session, server } = await withMechanics();
  server.adopt({ buildReachMm: 5000 });
  server.send(server.adjust({ walkSpeed: 400 }));
  await stage.run(200);
  expect(session.place.buildReach).toBe(5);
  server.break();
  await stage.run(1000);
  stage.latest.welcome(2);
  Object.assign(session.controls, { forward: 1, crouch: true });
  await stage.run(1000);
  expect(stage.latest.got("input").filter(({ adjusted }) => adjusted)).toEqual([]);
  expect([session.player.velocity.x, session.stance(), session.place.buildReach]).toEqual([
    4.4,
    "standing",
    20,
  ]);
});

test("the player crouches under a slab, and stays down until there is room", async () => {
  const { stage, session } = await withMechanics((stage) =>
    [2, 3].forEach((x) => stage.build({ x, y: 33, z: 0 }, SLAB + 1)),
  );
  session.controls.forward = 1;
  await stage.run(1000);
  expect(session.player.position.x).toBe(1.7);
  session.controls.crouch = true;
  await stage.run(500);
  session.controls.crouch = false;
  await stage.run(300);
  expect([session.stance(), session.eye().y]).toEqual(["crouching", expect.closeTo(33.22)]);
  await stage.run(1500);
  expect([session.stance(), session.eye().y]).toEqual(["standing", expect.closeTo(33.62)]);
  expect(session.stats).toEqual(FAULTLESS);
});

test("the player climbs a ladder", async () => {
  const { stage, session } = await withMechanics((stage) => {
    for (let y = 32; y < 38; y++) {
      stage.build({ x: 2, y, z: 0 }, LADDER);
      stage.build({ x: 3, y, z: 0 }, STONE);
    }
  });
  session.controls.forward = 1;
  await stage.run(1500);
  expect([session.stance(), session.player.velocity.y]).toEqual(["climbing", 3]);
  expect(session.stats).toEqual(FAULTLESS);
});

test("a solid thing stops the player, and one that the client has not seen is counted as a correction", async () => {
  const { stage, session, server } = await withMechanics();
  const { sizeMm } = MECHANICS.kinds.get(TRUCK_KIND)!;
  const parked = (x: number) => ({ position: { x: x * 1000, y: 32_000, z: 0 }, yaw: 16_384, sizeMm });
  server.obstacles = [parked(5), parked(-5)];
  server.send(say.described(TRUCK, TRUCK_KIND, {}), say.snapshot(1, [TRUCK, { x: 5, y: 32, z: 0 }, 64]));
  session.controls.forward = 1;
  await stage.run(1500);
  expect([session.player.position.x, session.stats]).toEqual([expect.closeTo(3.7), FAULTLESS]);

  session.controls.forward = -1;
  await stage.run(2500);
  expect(session.stats.corrections).toBeGreaterThan(0);
  expect(session.stats.largestCorrectionMm).toBeGreaterThanOrEqual(220);
});

/** At the wheel, with Bo beside them. The truck's own updates leave it where it was parked. */
async function driving() {
  const { stage, session, old: server, next } = await atOpenBorder();
  const parked = { x: 0.5, y: 32, z: 3 };
  server.send(
    say.described(TRUCK, TRUCK_KIND, {}),
    say.described(BO, 0, { [SEAT]: 1 }, TRUCK),
    say.snapshot(1, [TRUCK, parked], [BO, parked]),
  );
  server.ride = { vehicle: TRUCK, seat: 0 };
  server.driven = { kind: TRUCK_KIND, body: { ...server.body, position: { x: 500, y: 32_000, z: 3000 } } };
  await stage.run(100);
  return { stage, session, server, next, truck: session.entities.get(TRUCK)! };
}

test("a driven truck moves before the server answers, and its riders are drawn in it", async () => {
  const { stage, session, server, truck } = await driving();
  server.pace = 0;
  Object.assign(session.controls, { forward: 1, right: 0.3 });
  await stage.run(1000);
  expect(server.driven?.body.position.x).toBe(500);
  expect(session.driven()).toMatchObject({ entity: TRUCK, kind: TRUCK_KIND });
  expect(session.driven()?.position.x).toBeGreaterThan(2);

  server.pace = 4;
  await stage.run(500);
  const { position, yaw } = truck.pose();
  const seat = (right: number) =>
    near(
      position.x + Math.cos(yaw) - right * Math.sin(yaw),
      32.5,
      position.z + Math.sin(yaw) + right * Math.cos(yaw),
    );
  expect([position.x > 4, yaw > 0.1]).toEqual([true, true]);
  expect([session.renderPosition(), session.entities.get(BO)!.pose().position]).toEqual([
    seat(-0.5),
    seat(0.5),
  ]);
  expect(session.stats).toEqual(FAULTLESS);
});

test("a truck is drawn evenly over a border", async () => {
  const { stage, session, server, next, truck } = await driving();
  session.controls.forward = 1;
  while (session.driven()!.position.x < 26) await stage.run(50);
  const drawn: number[] = [];
  const draw = () => drawn.push(truck.pose().position.x);
  await stage.run(400, draw);
  server.isTicking = false;
  next.welcome(2, { hex: EAST, from: server });
  await stage.run(500, draw);
  expect(strides(drawn)).toEqual({ least: expect.closeTo(0.12, 6), most: expect.closeTo(0.12, 6) });
  expect(session.stats).toEqual(FAULTLESS);
});

test("a truck that the server has pushed is eased there, and back to its updates when the driver gets out", async () => {
  const { stage, session, server, truck } = await driving();
  const drawn: number[] = [];
  const draw = () => drawn.push(truck.pose().position.x);
  const { kind, body } = server.driven!;
  server.driven = { kind, body: { ...body, position: { ...body.position, x: 1500 } } };
  await stage.run(1000, draw);
  expect(drawn.at(-1)).toBeCloseTo(1.5, 3);
  server.ride = server.driven = undefined;
  await stage.run(2500, draw);
  expect([session.driven(), drawn.at(-1)]).toEqual([undefined, expect.closeTo(0.5, 3)]);
  expect(Math.max(strides(drawn).most, -strides(drawn).least)).toBeLessThan(0.1);
  expect(session.stats).toEqual({ corrections: 1, largestCorrectionMm: 1000 });
});
