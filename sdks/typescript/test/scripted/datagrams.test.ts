import { expect, test } from "vitest";
import { cellIndex } from "../../src/world/space.js";
import * as say from "./frames.js";
import { EAST, ORIGIN, type Server, Stage, strides } from "./stage.js";

const BO = 4;
/** Bo walks east at 4 m/s, which is 20 cm a tick. */
const boAt = (tick: number) => ({ x: tick * 0.2, y: 32, z: 0 });

/** For each tick, how many ticks late each copy of its datagram comes, and its frame. */
interface Weather {
  datagram?(tick: number): number[];
  frame?(tick: number): number;
}

/** Ticks a server as a node does over WebTransport: a datagram, and then a frame if there is something to say. */
class Sender {
  readonly drawn: number[] = [];
  #onTheWay: { due: number; arrive(): void }[] = [];

  constructor(
    readonly stage: Stage,
    readonly server: Server,
  ) {
    server.isTicking = false;
  }

  async run(ticks: number, weather: Weather = {}): Promise<void> {
    const { stage, server } = this;
    for (; ticks > 0; ticks--) {
      await stage.run(50, () => this.drawn.push(stage.session.entities.get(BO)?.pose().position.x ?? NaN));
      const [heading, you, ...rest] = server.nextFrame();
      const tick = server.number;
      const datagram = [say.datagramTick(tick), you, say.motion(1, 20 * (4 + (tick % 4)))];
      for (const late of weather.datagram?.(tick) ?? [0]) {
        this.#onTheWay.push({ due: tick + late, arrive: () => server.sendDatagram(...datagram) });
      }
      if (tick % 4 === 0) rest.push(say.key(1, tick === 4 ? [] : [0], [BO, boAt(tick)]));
      if (rest.length > 0) {
        const due = tick + (weather.frame?.(tick) ?? 0);
        this.#onTheWay.push({ due, arrive: () => server.send(heading, you, ...rest) });
      }
      this.#onTheWay.filter(({ due }) => due <= tick).forEach(({ arrive }) => arrive());
      this.#onTheWay = this.#onTheWay.filter(({ due }) => due > tick);
    }
  }
}

/** At tick 24, with Bo in sight and datagrams flowing. */
async function overWebTransport() {
  const stage = await Stage.playing((stage) => (stage.transport = "webtransport"));
  const sender = new Sender(stage, stage.latest);
  await sender.run(23);
  sender.drawn.length = 0;
  return { stage, sender, session: stage.session, server: stage.latest };
}

/** Holds up the stream from one tick to another. */
const stalled = (from: number, to: number) => (tick: number) => (tick >= from && tick < to ? to - tick : 0);
const standingAt = ({ body, lastInput }: Server, x: number) =>
  say.you(lastInput, { ...body, position: { ...body.position, x: x * 1000 } }, 0, 100, 0);

test.each<[string, Weather]>([
  ["all arrive", {}],
  ["are dropped", { datagram: (tick) => (tick % 3 === 0 ? [] : [0]) }],
  ["are repeated", { datagram: () => [0, 0, 2] }],
  ["are overtaken", { datagram: (tick) => [tick % 3 === 0 ? 2 : 0] }],
  ["overtake a Key", { frame: stalled(32, 35) }],
])("when datagrams %s, the player and a walker move evenly", async (_, weather) => {
  const { stage, sender, session } = await overWebTransport();
  session.controls.forward = 1;
  await sender.run(4);
  const [ticks, statuses] = [stage.record("tick"), stage.record("status")];
  const own: number[] = [];
  for (let left = 32; left > 0; left--) {
    await sender.run(1, weather);
    own.push(session.player.position.x);
  }
  expect(strides(sender.drawn).least).toBeCloseTo(0.04, 6);
  expect(strides(sender.drawn).most).toBeCloseTo(0.04, 6);
  expect(sender.drawn.at(-1)).toBeCloseTo(boAt(60 - 2).x, 6);
  expect(strides(own).least).toBeCloseTo(0.22, 6);
  expect(strides(own).most).toBeCloseTo(0.22, 6);
  expect(strides(ticks).least).toBe(1);
  expect(statuses).toEqual([]);
});

test("with a Key too late to build on, a walker waits and never steps back", async () => {
  const { sender, session } = await overWebTransport();
  await sender.run(15, { frame: stalled(28, 40) });
  expect(sender.drawn.at(-1)).toBeCloseTo(boAt(31).x, 6);
  expect(session.status.state).toBe("playing");
  await sender.run(21);
  expect(strides(sender.drawn).least).toBeGreaterThanOrEqual(0);
  expect(sender.drawn.at(-1)).toBeCloseTo(boAt(60 - 2).x, 6);
});

test("every datagram of a tick moves its own pages, and none brings back an entity that has left", async () => {
  const { stage, session, server } = await overWebTransport();
  const you = standingAt(server, 0.5);
  server.send(say.tick(28, 50), you, say.snapshot(2, [6, boAt(0)]));
  server.send(say.tick(32, 50), you, say.forget(1));
  const [entered, ticks] = [stage.record("enter"), stage.record("tick")];
  server.sendDatagram(say.datagramTick(33), you, say.motion(1, 100), say.motion(9, 100));
  server.sendDatagram(say.datagramTick(33), you, say.motion(2, 100));
  await stage.run(500);
  expect([...session.entities.values()].map((each) => [each.id, each.pose().position.x])).toEqual([[6, 1]]);
  expect([entered, ticks]).toEqual([[], [33]]);
});

test("a stale You is ignored, from a datagram or a frame, and the rest of the frame counts", async () => {
  const { stage, session, server } = await overWebTransport();
  const lines = stage.record("chat");
  server.sendDatagram(say.datagramTick(27), standingAt(server, 3));
  server.sendDatagram(say.datagramTick(26), standingAt(server, 2));
  server.send(say.tick(25, 50), standingAt(server, 1), say.chat("late"));
  server.send(say.tick(27, 50), standingAt(server, 1), say.chat("level"));
  expect(session.player.position.x).toBe(3);
  expect(lines.map(({ text }) => text)).toEqual(["late", "level"]);
  server.send(say.tick(28, 50), standingAt(server, 4));
  expect(session.player.position.x).toBe(4);
});

test("tick numbers may wrap around", async () => {
  const stage = await Stage.playing();
  const server = stage.latest;
  server.number = 2 ** 32 - 2;
  server.welcome(2);
  server.sendDatagram(say.datagramTick(0), standingAt(server, 3));
  server.sendDatagram(say.datagramTick(2 ** 32 - 1), standingAt(server, 2));
  expect(stage.session.player.position.x).toBe(3);
});

test("inputs go on the stream until a datagram has come, and then all unconfirmed ones go in each", async () => {
  const stage = await Stage.playing((stage) => (stage.transport = "webtransport"));
  const server = stage.latest;
  const sender = new Sender(stage, server);
  await sender.run(7, { datagram: () => [] });
  expect([server.lastInput, server.datagrams]).toEqual([7, []]);
  await sender.run(1);

  server.losesDatagrams = true;
  await sender.run(3);
  expect(server.lastInput).toBe(8);
  server.losesDatagrams = false;
  await sender.run(2);
  const numbers = server.datagrams.map((all) => all.map((each) => each.kind === "input" && each.number));
  expect(numbers).toEqual([[9], [9, 10], [9, 10, 11], [9, 10, 11, 12], [13]]);
});

test("datagrams count only on the active link, and a crossing may change transport", async () => {
  const { stage, sender, session, server: old } = await overWebTransport();
  stage.transport = "websocket";
  old.openEdges = 1;
  old.body = { ...old.body, position: { x: 28_000, y: 32_000, z: 500 } };
  old.send(say.borderOpen(0, "s2"));
  await sender.run(4);
  const next = stage.latest;
  expect(next.got("input")).not.toEqual([]);
  next.sendDatagram(say.datagramTick(900), standingAt(next, 5));
  expect([session.transport, session.player.position.x]).toEqual(["webtransport", 28]);

  next.welcome(2, { hex: EAST, from: old });
  const ticks = stage.record("tick");
  old.sendDatagram(say.datagramTick(29), standingAt(old, 5));
  expect([session.transport, session.player.position.x]).toEqual(["websocket", 28]);
  await stage.run(100);
  expect(ticks).toEqual([2, 3]);
  expect(next.lastInput).toBeGreaterThan(old.lastInput);
  expect(next.datagrams).toEqual([]);
});

test("datagrams alone keep a connection alive, and one with no Tick ends it", async () => {
  const { sender, session, server } = await overWebTransport();
  await sender.run(60, { frame: () => Infinity });
  expect(session.status.state).toBe("playing");
  server.sendDatagram(standingAt(server, 5));
  expect(session.status).toMatchObject({ state: "reconnecting", reason: { code: "bad_reply" } });
  expect(session.transport).toBeUndefined();
});

test("an answer between ticks moves nobody, though the stream's last tick was a key", async () => {
  const { stage, sender, server } = await overWebTransport();
  const ticks = stage.record("tick");
  for (let left = 8; left > 0; left--) {
    server.send(say.inventory([9, left]));
    await sender.run(1);
  }
  expect(strides(sender.drawn).least).toBeCloseTo(0.04, 6);
  expect(strides(sender.drawn).most).toBeCloseTo(0.04, 6);
  expect(ticks).toEqual([25, 26, 27, 28, 29, 30, 31, 32]);
});

test.each(["websocket", "webtransport"] as const)(
  "over %s a request is settled between ticks, and its repeated Edits change nothing",
  async (transport) => {
    const stage = transport === "websocket" ? await Stage.playing() : (await overWebTransport()).stage;
    const { session, latest: server } = stage;
    const cell = { x: 3, y: 32, z: 3 };
    const edits = (version: number, block: number) =>
      say.edits(ORIGIN, { x: 0, y: 1, z: 0 }, version, [cellIndex(cell), block]);
    const [changes, ticks, fetches] = [
      stage.record("chunkChanged"),
      stage.record("tick"),
      stage.fetches.length,
    ];

    const placing = session.placeBlock(cell, 9);
    server.send(edits(1, 9), say.inventory([9, 4]), say.accepted(1));
    await placing;
    expect([session.blocks.get(cell), session.inventory.get(9), ticks]).toEqual([9, 4, []]);
    const removing = session.removeBlock(cell);
    server.send(edits(1, 9), edits(2, 0), say.accepted(2));
    await removing;
    server.send(...server.nextFrame(), edits(1, 9), edits(2, 0));
    await stage.run(100);
    expect([session.blocks.get(cell), changes.length, stage.fetches.length]).toEqual([0, 2, fetches]);
  },
);

test("an answer between ticks does not shorten the gap that a handoff reports", async () => {
  const stage = await Stage.playing();
  const old = stage.latest;
  old.isTicking = false;
  old.send(say.borderOpen(0, "s2"));
  await stage.run(40);
  old.send(say.inventory());
  await stage.run(10);
  stage.latest.welcome(2, { hex: EAST, from: old });
  expect(stage.session.lastHandoff?.gapMs).toBe(50);
});
