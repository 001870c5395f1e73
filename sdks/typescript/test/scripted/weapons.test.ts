import { expect, test } from "vitest";
import * as say from "./frames.js";
import { MUSKET, PICK, SHELL, SUPPLIES, TRUCK_KIND } from "./manifest.js";
import { EAST, near, type Server, Stage, strides } from "./stage.js";
import { BO, showWalker } from "./walker.js";

const [HELD, PITCH, STANCE, ROTATION] = [7, 8, 9, 10];
const HERE = { x: 3, y: 32, z: 0 };

const shotsAt = (server: Server) => server.got("input").filter(({ action }) => action);

/** Records where a server shows Bo at each tick. The function gives where he was at an input's `seen`, as the server finds it. */
function historyOfWalker(stage: Stage, server: Server): (seen: number) => number {
  const { script } = server;
  const history = new Map<number, number>();
  server.script = (tick) => {
    history.set(tick % 256, (stage.now() - 1000) * 0.004);
    return script(tick);
  };
  return (seen) => {
    const [from, to] = [history.get(seen >> 8)!, history.get(((seen >> 8) + 1) % 256)!];
    return from + ((to - from) * (seen % 256)) / 256;
  };
}

test("an input has the pitch and the item in hand, and empty hands do nothing", async () => {
  const stage = await Stage.playing();
  stage.session.controls.pitch = 1;
  stage.session.useItem();
  await stage.run(50);
  stage.session.hold({ item: MUSKET, unique: 5_000_000_000 });
  await stage.run(50);
  stage.session.hold(undefined);
  await stage.run(50);
  expect(
    stage.latest.got("input").map(({ controls, held, action }) => [controls.pitch, held, action]),
  ).toEqual([
    [10_430, undefined, undefined],
    [10_430, { item: MUSKET, unique: 5_000_000_000 }, undefined],
    [10_430, undefined, undefined],
  ]);
});

test("a use goes in one input, a trigger in each, and a tap of it counts", async () => {
  const stage = await Stage.playing();
  const { session } = stage;
  session.hold(MUSKET);
  const moves = [
    () => session.useItem("reload"),
    () => {},
    () => session.setTrigger("primary"),
    () => {},
    () => session.setTrigger(undefined),
    () => [session.setTrigger("secondary"), session.setTrigger(undefined)],
    () => [session.useItem(), session.hold(PICK)],
  ];
  for (const move of moves) {
    move();
    await stage.run(50);
  }
  const actions = stage.latest.got("input").map(({ action }) => action);
  expect(actions).toEqual(["reload", undefined, "primary", "primary", undefined, "secondary", undefined]);
});

test("a shot names the tick at which its target was drawn when it was aimed, whatever the jitter", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  server.number = 230;
  showWalker(stage, server, 0, "near");
  const rewound = historyOfWalker(stage, server);
  await stage.run(1000);
  session.hold(MUSKET);
  server.isTicking = false;
  const drawn: number[] = [];
  const onTheWay: { due: number; frame: say.Bytes[] }[] = [];
  const tickLate = () => {
    const now = stage.now();
    if (now % 50 === 0) onTheWay.push({ due: now + 30 + ((now / 5) % 40), frame: server.nextFrame() });
    while (onTheWay.length > 0 && onTheWay[0].due <= now) server.send(...onTheWay.shift()!.frame);
  };
  for (let shot = 0; shot < 40; shot++) {
    const { position } = session.entities.get(BO)!.pose();
    drawn.push(position.x);
    session.aimAt(position);
    session.useItem();
    await stage.run(70, tickLate);
  }
  expect(shotsAt(server).map(({ seen }) => rewound(seen!))).toEqual(drawn.map((x) => expect.closeTo(x, 2)));
});

test("a target that starts to run is drawn at the tick that inputs name", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  server.send(say.snapshot(1, [BO, HERE]));
  server.script = (tick) =>
    tick > 22 && tick % 4 > 0 ? [say.motion(1, tick === 23 ? 30 : (tick % 4) * 30)] : [];
  await stage.run(1100);
  server.script = (tick) =>
    tick === 24 ? [say.key(1, [0], [BO, { ...HERE, x: 3.6 }])] : [say.motion(1, 30)];
  await stage.run(50);
  session.hold(MUSKET);
  session.useItem();
  const { x } = session.entities.get(BO)!.pose().position;
  await stage.run(50);
  // He was last heard of at rest at tick 20, and then 30 cm on at tick 23.
  expect([shotsAt(server)[0].seen! / 256, x]).toEqual([22, expect.closeTo(3.2, 6)]);
});

test("around a crossing, each server gets `seen` on its own clock or not at all", async () => {
  const stage = await Stage.playing();
  const { session, latest: old } = stage;
  old.openEdges = 1;
  old.body = { ...old.body, position: { x: 28_000, y: 32_000, z: 500 } };
  old.send(say.borderOpen(0, "s2"));
  session.hold(MUSKET);
  await stage.run(500);
  const next = stage.latest;
  old.pace = 0;
  await stage.run(100);
  const ahead = next.got("input").length;
  expect(new Set(next.got("input").map(({ held, seen }) => `${held?.item} ${seen}`))).toEqual(
    new Set([`${MUSKET} undefined`]),
  );

  old.isTicking = false;
  Object.assign(next, { number: 99, pace: 0 });
  next.welcome(2, { hex: EAST, from: old });
  await stage.run(150);
  const ticks = next
    .got("input")
    .slice(ahead)
    .map(({ seen }) => seen! / 256);
  expect(ticks).toEqual([97, 98, 99, 100, 101]);
});

test("an aim goes from the eye through the point, and a shot keeps it", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  session.hold(MUSKET);
  session.controls.right = 1;
  await stage.run(500);
  session.aimAt({ x: 30.5, y: 36.62, z: session.player.position.z + 6 });
  session.useItem();
  session.controls.pitch = -1;
  await stage.run(50);
  const { yaw, pitch } = shotsAt(server)[0].controls;
  const slopes = [yaw, pitch!].map((units) => Math.tan((units * Math.PI) / 32_768));
  expect(slopes).toEqual([expect.closeTo(6 / 30, 3), expect.closeTo(3 / Math.hypot(30, 6), 3)]);
});

test("bad arguments are named, and a wild pitch is tamed", async () => {
  const stage = await Stage.playing();
  const { session } = stage;
  expect(() => session.hold("musket" as never)).toThrow(
    'item is "musket": give a whole number from 0 to 65535',
  );
  expect(() => session.hold(null as never)).toThrow("item is null");
  expect(() => session.hold({ item: MUSKET, unique: NaN })).toThrow("unique is NaN");
  expect(() => session.useItem("fire" as never)).toThrow('action is "fire": give one of "primary"');
  expect(() => session.setTrigger(0 as never)).toThrow("action is 0");
  expect(() => session.aimAt({ x: 0, y: NaN, z: 0 })).toThrow("the point's y is NaN");
  await expect(session.giveUnique(BO, 0.5)).rejects.toThrow("id is 0.5");
  await expect(session.open(HERE, "yes" as never)).rejects.toThrow('open is "yes"');
  expect([session.held(), session.controls.pitch]).toEqual([undefined, 0]);

  session.hold(MUSKET);
  for (const pitch of [NaN, 9, -Infinity]) {
    session.controls.pitch = pitch;
    await stage.run(50);
  }
  expect(stage.latest.got("input").map(({ controls }) => controls.pitch)).toEqual([0, 16_384, -16_384]);
});

test("the magazine is that of the weapon in hand, and its reload runs down", async () => {
  const stage = await Stage.playing();
  const [{ session }, magazines] = [stage, stage.record("magazine")];
  session.hold(MUSKET);
  stage.latest.send(say.magazine(MUSKET, 0, 1500));
  await stage.run(500);
  expect(magazines).toEqual([{ item: MUSKET, rounds: 0, reloadMs: 1500 }]);
  expect(session.magazine()).toEqual({ item: MUSKET, rounds: 0, reloadMs: 1000 });
  session.hold(PICK);
  expect(session.magazine()).toBeUndefined();
});

test("unique items come with each inventory, and go with one that has none", async () => {
  const stage = await Stage.playing();
  const [{ session }, lists] = [stage, stage.record("uniqueItems")];
  const counted: number[] = [];
  session.on("inventory", () => counted.push(session.uniqueItems().length));
  stage.latest.send(say.inventory([PICK, 1]), say.uniqueItems([77, PICK, '{"wear":3}']));
  stage.latest.send(say.inventory());
  stage.latest.send(say.inventory([SUPPLIES, 1]));
  expect(lists).toEqual([[{ id: 77, item: PICK, data: { wear: 3 } }], []]);
  expect(counted).toEqual([1, 0, 0]);
});

test("shots, harm and digging are told in metres", async () => {
  const stage = await Stage.playing();
  const events = (["used", "hurt", "digging", "cracked"] as const).map((name) => stage.record(name));
  stage.latest.send(
    say.used(BO, MUSKET, { x: 1500, y: 0, z: -250 }),
    say.hurt(say.SELF, BO, 30),
    say.digging(BO, HERE, 1500),
    say.cracked(HERE, 40),
  );
  expect(events.flat()).toEqual([
    { entity: BO, item: MUSKET, ends: [{ x: 1.5, y: 0, z: -0.25 }] },
    { victim: say.SELF, by: BO, damage: 30 },
    { entity: BO, cell: HERE, leftMs: 1500 },
    { cell: HERE, leftPercent: 40 },
  ]);
});

/** As it is `seconds` after its launch. */
const shellAt = (seconds: number) =>
  say.projectile(
    9,
    SHELL,
    { x: 40_000 * seconds, y: 40_000 + 10_000 * seconds - 5000 * seconds ** 2, z: 0 },
    { x: 40_000, y: 10_000 - 10_000 * seconds, z: 0 },
    10_000,
  );

test("a projectile flies on between messages, takes late news smoothly, and is forgotten after a second", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  server.send(shellAt(0));
  await stage.run(550);
  expect(session.projectiles()).toEqual([
    {
      id: 9,
      kind: SHELL,
      type: session.game.projectile("shell"),
      position: near(22, 43.9875, 0),
      velocity: near(40, 4.5, 0),
    },
  ]);
  const drawn = [22];
  server.send(shellAt(0.5));
  await stage.run(1000, () => drawn.push(session.projectiles()[0].position.x));
  expect(strides(drawn).least).toBeGreaterThan(0.2);
  expect(drawn.at(-1)).toBeCloseTo(60);
  await stage.run(10);
  expect(session.projectiles()).toEqual([]);
});

test("a projectile outlasts a crossing and ends once, whatever two hexes say of it", async () => {
  const stage = await Stage.playing();
  const [{ session, latest: old }, impacts] = [stage, stage.record("impact")];
  old.send(shellAt(0), say.borderOpen(0, "s2"));
  await stage.run(100);
  stage.latest.welcome(2, { hex: EAST, from: old });
  expect(session.projectiles()).toHaveLength(1);
  const impact = say.impact(9, SHELL, { x: 30_000, y: 32_000, z: 0 });
  stage.latest.send(impact, shellAt(0.5), impact);
  expect([session.projectiles(), impacts]).toEqual([
    [],
    [{ id: 9, kind: SHELL, position: { x: 30, y: 32, z: 0 } }],
  ]);
});

test("others show what they hold and their stance, and their aim rises evenly", async () => {
  const stage = await Stage.playing();
  const { session, latest: server } = stage;
  server.send(
    say.described(BO, 0, { [HELD]: MUSKET, [PITCH]: -32, [STANCE]: 1 }),
    say.snapshot(1, [BO, HERE]),
  );
  const bo = session.entities.get(BO)!;
  expect([bo.held, bo.stance, bo.pitch, bo.pose().pitch]).toEqual([
    MUSKET,
    "crouching",
    -Math.PI / 4,
    -Math.PI / 4,
  ]);
  server.script = (tick) => [say.described(BO, 0, { [PITCH]: tick - 32 })];
  await stage.run(500);
  const drawn: number[] = [];
  await stage.run(500, () => drawn.push((bo.pose().pitch * 128) / Math.PI));
  expect(strides(drawn)).toEqual({ least: expect.closeTo(0.2, 6), most: expect.closeTo(0.2, 6) });
  expect(drawn.at(-1)).toBeCloseTo(server.number - 32 - 2, 6);
});

test.each([1, 4])(
  "a tumbling thing that is described every %i ticks turns evenly, right round",
  async (every) => {
    const stage = await Stage.playing();
    const { session, latest: server } = stage;
    /** About z, at a tenth of a radian a tick. Its sign flips halfway, which means the same rotation. */
    const rotationAt = (tick: number) => {
      const parts = [0, 0, Math.sin(tick / 20), Math.cos(tick / 20)].map(
        (part, _, all) => part * Math.sign(all[3]),
      );
      return parts.reduceRight((bits, part) => bits * 8192 + Math.round(part * 4095) + 4096, 0);
    };
    server.send(say.described(7, TRUCK_KIND, { [ROTATION]: rotationAt(0) }), say.snapshot(1, [7, HERE]));
    const crate = session.entities.get(7)!;
    expect(crate.rotation).toEqual([0, 0, 0, 1]);
    server.script = (tick) =>
      tick % every === 0 ? [say.described(7, TRUCK_KIND, { [ROTATION]: rotationAt(tick) })] : [];
    await stage.run(500);
    const turns: number[] = [];
    let last = crate.pose().rotation!;
    await stage.run(3000, () => {
      const now = crate.pose().rotation!;
      turns.push(2 * Math.asin(Math.abs(now[2] * last[3] - now[3] * last[2])));
      last = now;
    });
    expect([Math.min(...turns), Math.max(...turns)]).toEqual([
      expect.closeTo(0.02, 3),
      expect.closeTo(0.02, 3),
    ]);
  },
);

test("the game gives weapons, tools and projectiles in metres and seconds", async () => {
  const { game } = (await Stage.playing()).session;
  expect(game.item("musket")).toMatchObject({
    cooldown: 0.2,
    weapon: {
      attack: "projectile",
      projectile: SHELL,
      spread: Math.PI / 100,
      pellets: 1,
      reload: 1.5,
      ammo: SUPPLIES,
    },
  });
  expect(game.item(PICK)).toMatchObject({ stack: 1, weight: 2.5, tool: { sort: "pick", speed: 4 } });
  expect(game.projectile(SHELL)).toMatchObject({
    size: 0.2,
    speed: 40,
    damage: 30,
    blast: { radius: 3, knockback: 8 },
  });
  expect(game.block("ore")?.digging).toEqual({
    time: 1.5,
    tool: "pick",
    needsTool: false,
    drops: new Map([[SUPPLIES, 2]]),
  });
  expect(game.kind("truck")).toMatchObject({ drive: "vehicle", solid: false, tumbles: false });
});
