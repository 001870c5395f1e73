import { expect, test } from "vitest";
import * as say from "./frames.js";
import { EAST, Stage, strides } from "./stage.js";

/** The east border is open, and the standby has said Hello. */
async function atOpenBorder() {
  const stage = await Stage.playing();
  const old = stage.latest;
  old.openEdges = 1;
  old.send(say.borderOpen(0, "s2"));
  await stage.settle();
  return { stage, session: stage.session, old, next: stage.latest };
}

test("a shut border is a wall with a place in the queue", async () => {
  const stage = await Stage.playing();
  stage.latest.send(say.borderShut(0, "zone_full", 3));
  stage.session.controls.forward = 1;
  const predicted: number[] = [];
  await stage.run(7000, () => predicted.push(stage.session.player.position.x));
  expect(Math.max(...predicted)).toBeCloseTo(27.31, 2);
  expect(stage.session.borders[0]).toMatchObject({ state: "shut", place: 3, reason: { code: "zone_full" } });
});

test("a standby is opened once for a server, keeps its token from the caller, and ends with the seat", async () => {
  const { stage, session, old, next } = await atOpenBorder();
  expect(next.received).toEqual([{ ...old.got("hello")[0], token: "seat on s2" }]);
  expect(session.borders[0]).toEqual({ state: "open" });
  old.send(say.borderOpen(0, "s2"));
  expect(stage.servers).toHaveLength(2);
  old.send(say.borderFar(0));
  expect(next.isClosed).toBe(true);
});

test.each(["before", "after"])(
  "a crossing is seamless when the old link closes %s the Welcome",
  async (when) => {
    const { stage, session, old, next } = await atOpenBorder();
    const [statuses, handoffs] = [stage.record("status"), stage.record("handoff")];
    const drawn: number[] = [];
    const draw = () => drawn.push(session.renderPosition().x);
    session.controls.forward = 1;
    await stage.run(6000);
    expect(next.got("input")).toEqual([]);
    await stage.run(700, draw);
    expect(next.got("input").length).toBeGreaterThan(5);

    old.isTicking = false;
    if (when === "before") old.send(say.close("crossed"));
    await stage.run(50, draw);
    next.warps = 9;
    next.welcome(2, { hex: EAST, from: old });
    old.send(say.close("crossed"));
    await stage.run(500, draw);

    expect(strides(drawn).least).toBeCloseTo(0.044, 6);
    expect(strides(drawn).most).toBeCloseTo(0.044, 6);
    expect(statuses).toEqual([]);
    expect(handoffs).toMatchObject([
      { from: { serverId: "s1" }, to: { hex: EAST, node: "node of s2" }, gapMs: 50 },
    ]);
    expect(session.lastHandoff).toBe(handoffs[0]);
    expect(session.borders[0]).toEqual({ state: "far" });
  },
);

test("unanswered requests go to the new server, and the old one is heard only for what lasts", async () => {
  const { stage, session, old, next } = await atOpenBorder();
  const lines = stage.record("chat");
  const requests = [session.say("one"), session.say("two"), session.say("three")];
  old.send(say.accepted(1));
  next.welcome(2, { hex: EAST });
  expect(next.got("request")).toMatchObject([
    { id: 2, again: true },
    { id: 3, again: true },
  ]);
  old.send(
    say.accepted(2),
    say.refused(3, "not_held"),
    say.chat("last words"),
    say.borderShut(1, "world_rim", 0),
  );
  next.send(say.accepted(2), say.accepted(3));
  await Promise.all(requests);
  expect(lines.map(({ text }) => text)).toEqual(["last words"]);
  expect(session.borders[1].state).toBe("far");
});

test("a crossing with no Welcome in two seconds joins again", async () => {
  const { stage, session, old } = await atOpenBorder();
  stage.control = "s2";
  old.send(say.close("crossed"));
  await stage.run(1950);
  expect(stage.joins).toHaveLength(1);
  await stage.run(150);
  stage.latest.welcome(2, { hex: EAST });
  expect(stage.servers.map(({ isClosed }) => isClosed)).toEqual([true, true, false]);
  expect(session.lastHandoff?.gapMs).toBe(2100);
});

test("a crossing with no standby joins again at once", async () => {
  const { stage, old, next } = await atOpenBorder();
  next.break();
  old.send(say.close("crossed"));
  expect(stage.joins).toHaveLength(2);
});

test("a Welcome with an older epoch is not followed", async () => {
  const { stage, session, next } = await atOpenBorder();
  next.welcome(0, { hex: EAST });
  await stage.run(100);
  expect([next.isClosed, session.place.serverId, session.status.state]).toEqual([true, "s1", "playing"]);
});
