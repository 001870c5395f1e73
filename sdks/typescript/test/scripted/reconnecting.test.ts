import { expect, test } from "vitest";
import * as say from "./frames.js";
import { refusal, Stage, strides } from "./stage.js";

test("a broken link resumes the same session, and sends again what was not acknowledged", async () => {
  const stage = await Stage.playing();
  const { session, latest: old } = stage;
  const statuses = stage.record("status");
  await stage.run(500);
  const saying = session.say("hello");
  old.break();
  await stage.run(200);
  const next = stage.latest;
  next.welcome(1, { from: old });
  next.send(say.accepted(1));
  await saying;

  expect(next.got("hello")).toEqual([{ ...old.got("hello")[0], token: "visit 2" }]);
  expect(next.got("input").map(({ number }) => number)).toEqual([11, 12, 13, 14]);
  expect(next.got("request")).toMatchObject([{ id: 1, again: true }]);
  expect(statuses).toMatchObject([
    { state: "reconnecting", reason: { code: "network" } },
    { state: "playing" },
  ]);
  expect(session.lastHandoff).toBeUndefined();
});

test("attempts back off and say why they fail, while the body waits", async () => {
  const stage = await Stage.playing();
  stage.control = refusal("no_server");
  stage.session.controls.forward = 1;
  stage.latest.break();
  await stage.run(20_000);
  const waits = strides(stage.joins.slice(5));
  expect(waits.least).toBeGreaterThanOrEqual(1000);
  expect(waits.most).toBeLessThanOrEqual(2050);
  expect(stage.session.status).toMatchObject({
    attempt: stage.joins.length,
    lastError: { code: "no_server" },
  });
  expect(stage.session.renderPosition().x).toBe(11.39);

  const asked = stage.joins.length;
  stage.session.hurry();
  expect(stage.joins).toHaveLength(asked + 1);
});

test.each([
  "replaced",
  "kicked",
  "banned",
  "forbidden",
  "left",
  "unsupported_version",
  "bad_message",
  "too_large",
])("Close %s ends the session", async (code) => {
  const stage = await Stage.playing();
  const saying = stage.session.say("hello");
  const waiting = stage.session.until(() => false);
  stage.latest.send(say.close(code));
  await expect(saying).rejects.toMatchObject({ code: "closed" });
  await expect(waiting).rejects.toMatchObject({ code });
  await stage.run(3000);
  expect(stage.session.status).toEqual({
    state: "closed",
    reason: { code, message: `because of ${code}` },
  });
  expect(stage.joins).toHaveLength(1);
});

test("a ban that is met on the way back ends the session", async () => {
  const stage = await Stage.playing();
  stage.control = refusal("banned", 403);
  stage.latest.break();
  await stage.run(200);
  expect(stage.session.status).toMatchObject({ state: "closed", reason: { code: "banned" } });
});

test("Close moved joins again at once", async () => {
  const stage = await Stage.playing();
  stage.latest.send(say.close("moved"));
  expect(stage.joins).toHaveLength(2);
});

test.each([
  ["zone_draining", "moved"],
  ["no_server", "server_gone"],
  ["network", "server_gone"],
])("after Close moved, a join that meets %s gives the reason %s", async (lastError, reason) => {
  const stage = await Stage.playing();
  stage.control = refusal(lastError);
  stage.latest.send(say.close("moved"));
  await stage.settle();
  expect(stage.session.status).toMatchObject({ reason: { code: reason }, lastError: { code: lastError } });
});

test("an unreadable frame is a reason to reconnect", async () => {
  const stage = await Stage.playing();
  stage.latest.send(say.motion(9, 1));
  expect(stage.session.status).toMatchObject({ state: "reconnecting", reason: { code: "bad_reply" } });
  expect(stage.latest.isClosed).toBe(true);
});

test("a Doubt asks each second while playing on, and switches when control names another server", async () => {
  const stage = await Stage.playing();
  const old = stage.latest;
  const statuses = stage.record("status");
  await stage.run(1000);
  old.send(say.doubt());
  await stage.run(2500);
  expect([stage.joins.length, stage.servers.length]).toEqual([4, 1]);
  stage.control = "s2";
  await stage.run(1000);
  stage.latest.welcome(2, { from: old });
  await stage.run(6000);
  expect([stage.session.place.serverId, old.isClosed, statuses]).toEqual(["s2", true, []]);
});

test("a Doubt lasts while control is away, and ends once control has stood by the server", async () => {
  const stage = await Stage.playing();
  stage.control = refusal("network", 0);
  stage.latest.send(say.doubt());
  await stage.run(30_000);
  expect(stage.now() - stage.joins.at(-1)!).toBeLessThanOrEqual(1000);
  stage.control = "s1";
  await stage.run(15_000);
  expect(stage.now() - stage.joins.at(-1)!).toBeGreaterThan(4000);
  expect([stage.session.status.state, stage.servers.length]).toEqual(["playing", 1]);
});

test("a short silence is explained, and ends with the next frame", async () => {
  const stage = await Stage.playing();
  const statuses = stage.record("status");
  stage.latest.isTicking = false;
  await stage.run(4000);
  stage.latest.isTicking = true;
  await stage.run(100);
  expect(statuses).toMatchObject([
    { state: "reconnecting", reason: { code: "no_answer" } },
    { state: "playing" },
  ]);
  expect(stage.servers).toHaveLength(1);
});

test.each([0, 1000])(
  "six seconds of silence switch to the same server, with timers %i ms apart",
  async (ms) => {
    const stage = await Stage.playing((stage) => (stage.timerFloorMs = ms));
    const old = stage.latest;
    old.isTicking = false;
    await stage.run(6000);
    expect(stage.servers).toHaveLength(1);
    await stage.run(1100);
    // The server tells the old socket so, which is no reason to stop.
    old.send(say.close("replaced"));
    stage.latest.welcome(1, { from: old });
    expect([stage.servers.length, stage.session.status.state]).toEqual([2, "playing"]);
  },
);

test("a server that never says Welcome is given up", async () => {
  const stage = await Stage.playing();
  stage.latest.send(say.close("moved"));
  await stage.run(11_000);
  expect(stage.servers.map(({ isClosed }) => isClosed)).toEqual([true, true, false]);
});

test.each([
  ["zone_full", 1],
  ["no_server", 6],
])("a first join that meets %s ends after attempt %i", async (code, attempts) => {
  const stage = new Stage();
  stage.control = refusal(code);
  stage.session.poll();
  await stage.run(8000);
  expect(stage.session.status).toMatchObject({ state: "closed", reason: { code } });
  expect(stage.joins).toHaveLength(attempts);
});

test("a line in the first frame waits for the caller's listener", async () => {
  const stage = new Stage();
  stage.session.poll();
  await stage.settle();
  stage.latest.welcome(1, { also: [say.chat("welcome back")] });
  const lines = stage.record("chat");
  await stage.run(100);
  expect(lines.map(({ text }) => text)).toEqual(["welcome back"]);
});

test("closing says Bye, ends every connection and sends nothing more", async () => {
  const stage = await Stage.playing();
  const server = stage.latest;
  server.send(say.borderOpen(0, "s2"));
  stage.session.close();
  await stage.run(500);
  expect(server.received.at(-1)).toEqual({ kind: "bye" });
  expect(stage.servers.map(({ isClosed }) => isClosed)).toEqual([true, true]);
  await expect(stage.session.say("hello")).rejects.toMatchObject({ code: "closed" });
});

test("a join waits for the player's name, and what is said meanwhile waits for the caller's listener", async () => {
  const stage = new Stage();
  const names: string[] = [];
  void stage.session.join().then(() => names.push(stage.session.player.name));
  await stage.settle();
  stage.latest.welcome(1, { also: [say.gameEvent("1")] });
  await stage.run(150);
  expect(names).toEqual([]);
  stage.latest.send(...stage.latest.nextFrame(), say.describe(say.SELF, "Ada", 100), say.gameEvent("2"));
  await stage.settle();
  expect(names).toEqual(["Ada"]);
  const events = stage.record("gameEvent");
  await stage.run(100);
  expect(events).toEqual([1, 2]);
});

test("a join ends even if the server never describes the player", async () => {
  const stage = new Stage();
  const joining = stage.session.join();
  await stage.settle();
  stage.latest.welcome(1);
  await stage.run(1000);
  await expect(joining).resolves.toBeUndefined();
});
