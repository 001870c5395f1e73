import { expect, test } from "vitest";
import * as say from "./frames.js";
import { BLUE, STATUS, SUPPLIES, TRUCK_KIND } from "./manifest.js";
import { EAST, near, refusal, Stage } from "./stage.js";

const [TRUCK, BO] = [7, 4];
const [FACTION, OWNER, CARGO, SEAT] = [3, 4, 5, 6];
const PARKED = { x: 10, y: 32, z: 0 };
const QUARTER_TURN = 64;

/** The truck faces +z. */
async function withTruck(): Promise<Stage> {
  const stage = await Stage.playing();
  stage.latest.send(
    say.described(TRUCK, TRUCK_KIND, { [STATUS]: "Loaded" }),
    say.described(TRUCK, TRUCK_KIND, { [FACTION]: BLUE, [OWNER]: say.SELF, [CARGO]: [[SUPPLIES, 12]] }),
    say.snapshot(1, [TRUCK, PARKED, QUARTER_TURN]),
  );
  return stage;
}

test("a thing's kind, faction, cargo and properties go by the game's names", async () => {
  const { session, latest } = await withTruck();
  const truck = session.entities.get(TRUCK)!;
  expect([truck.isPlayer, truck.type?.name, truck.type?.size.x]).toEqual([false, "truck", 4]);
  expect([truck.faction?.colour, truck.owner, truck.property("status")]).toEqual([
    0x0000ff,
    say.SELF,
    "Loaded",
  ]);
  expect(truck.cargo.get(session.game.item("supplies")!.id)).toBe(12);

  latest.send(say.described(say.SELF, 0, { [FACTION]: BLUE, [STATUS]: 3 }));
  expect([session.player.faction?.label, session.player.property("status")]).toEqual(["Blue", 3]);
});

test("a property goes when it is removed, in sight or out of it", async () => {
  const { session, latest } = await withTruck();
  latest.send(say.described(TRUCK, TRUCK_KIND, { [STATUS]: undefined }));
  expect(session.entities.get(TRUCK)!.properties.has(STATUS)).toBe(false);

  const stage = await withTruck();
  await stage.run(1000);
  stage.latest.send(say.forget(1));
  stage.latest.send(say.described(TRUCK, TRUCK_KIND, {}), say.snapshot(1, [TRUCK, PARKED]));
  expect(stage.session.entities.get(TRUCK)!.cargo.size).toBe(0);
});

test("riders are drawn in their seats, wherever their own updates put them", async () => {
  const stage = await withTruck();
  stage.latest.ride = { vehicle: TRUCK, seat: 0 };
  stage.latest.send(say.described(BO, 0, { [SEAT]: 1 }, TRUCK), say.snapshot(2, [BO, PARKED]));
  await stage.run(100);
  expect(stage.session.renderPosition()).toEqual(near(10.5, 32.5, 1));
  expect(stage.session.entities.get(BO)!.pose()).toEqual({ position: near(9.5, 32.5, 1), yaw: 0, pitch: 0 });

  stage.latest.send(say.described(BO, 0, {}));
  expect(stage.session.entities.get(BO)!.pose().position).toEqual(PARKED);
});

test("a driver's inputs go to both servers and move no body, until they get out beyond the border", async () => {
  const stage = await withTruck();
  const [{ session }, source, rides] = [stage, stage.latest, stage.record("ride")];
  source.ride = { vehicle: TRUCK, seat: 0 };
  await stage.run(100);
  const seated = session.player.position;
  session.controls.forward = 1;
  source.send(say.borderOpen(0, "s2"));
  await stage.run(300);
  const target = stage.latest;
  expect(session.player.position).toEqual(seated);
  expect(target.got("input").at(-1)).toEqual({ ...source.got("input").at(-1), seen: undefined });
  expect(target.got("input").at(-1)?.controls.forward).toBe(127);

  source.body = { ...source.body, position: { x: 31_000, y: 32_000, z: 500 } };
  source.isTicking = false;
  target.welcome(2, { hex: EAST, from: source });
  await stage.run(100);
  expect(rides).toEqual([{ vehicle: TRUCK, seat: 0 }]);

  target.ride = undefined;
  await stage.run(300);
  expect(rides).toHaveLength(2);
  expect(session.player.position.x).toBeGreaterThan(31.3);
});

test("a new revision changes the rules at once, and the names as soon as control answers", async () => {
  const stage = await withTruck();
  const [{ session }, games] = [stage, stage.record("game")];
  const truck = session.entities.get(TRUCK)!;
  stage.revision = refusal("unavailable");
  stage.latest.send(say.gameChanged(10, 250));
  stage.latest.pace = 0;
  session.controls.forward = 1;
  await stage.run(500);
  expect([session.place.maxHealth, session.player.velocity.x, truck.type?.label]).toEqual([
    250,
    0.2,
    "Truck 1",
  ]);

  stage.revision = 2;
  await stage.run(2000);
  expect(games).toEqual([session.game]);
  expect(truck.type?.label).toBe("Truck 2");
});

test("a revision that came out while the player was away is fetched on their return", async () => {
  const stage = await Stage.playing();
  stage.latest.break();
  stage.revision = 5;
  await stage.run(1000);
  stage.latest.welcome(2);
  await stage.settle();
  expect(stage.session.game.revision).toBe(5);
});
