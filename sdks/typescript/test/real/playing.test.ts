import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { BLOCK_KINDS, Client, createApi, isSolid, unwrap } from "../../src/index.js";
import { beside, BRICK, enter, record, seesInPlace, walk } from "./players.js";

let cluster: Cluster;
beforeAll(async () => void (cluster = await Cluster.serve()));
afterAll(() => cluster?.stop());

async function pair(settings?: object) {
  const world = await cluster.flatWorld(settings);
  const ada = await enter(cluster.url, world, "Ada");
  const bo = await enter(cluster.url, world, "Bo");
  await Promise.all([seesInPlace(ada, bo), seesInPlace(bo, ada)]);
  return { ada, bo };
}

test("a password account logs in again, and a dead token is renewed", async () => {
  const { player_id } = await new Client(cluster.url).register("Cleo", "a long password");
  const client = new Client(cluster.url);
  await expect(client.logIn("Cleo", "a wrong password")).rejects.toMatchObject({
    code: "unauthorized",
    status: 401,
  });
  client.login = { ...(await client.logIn("Cleo", "a long password")), token: "dead" };
  expect(await client.me()).toMatchObject({ player_id, name: "Cleo" });
});

test("the admin key opens the admin routes, and a wrong one does not", async () => {
  const body = { name: "Arena", rings: 1 };
  const world = await unwrap(createApi(cluster.url, cluster.adminKey).POST("/api/admin/worlds", { body }));
  expect(await new Client(cluster.url).hexes(world.id)).toHaveLength(7);
  await expect(createApi(cluster.url, "wrong").POST("/api/admin/worlds", { body })).rejects.toMatchObject({
    status: 401,
  });
});

test("the built-in block kinds are the server's", async () => {
  const { blocks } = await unwrap(createApi(cluster.url).GET("/api/game"));
  const ours = BLOCK_KINDS.map(({ id, name, colour }) => ({
    id,
    name,
    colour: `#${colour.toString(16)}`,
    solid: isSolid(id),
  }));
  expect(blocks.slice(0, ours.length)).toEqual(ours);
});

test("a join that cannot succeed says why, and one that is given up ends", async () => {
  const client = new Client(cluster.url);
  await expect(client.join()).rejects.toMatchObject({ code: "unauthorized", status: 401 });
  await client.guest();
  await expect(client.join({ world: "w999" })).rejects.toMatchObject({ code: "not_found", status: 404 });
  const giveUp = new AbortController();
  const joining = client.join({ world: await cluster.flatWorld(), signal: giveUp.signal });
  giveUp.abort();
  await expect(joining).rejects.toMatchObject({ name: "AbortError" });
});

test("two players see each other walk, talk, trade and leave", async () => {
  const { ada, bo } = await pair();
  expect(bo.entities.get(ada.player.id)).toMatchObject({ name: ada.player.name, health: 100 });
  const start = ada.player.position;
  await walk(ada, Math.PI / 2, () => ada.player.position.z > start.z + 2);
  await seesInPlace(bo, ada);

  const lines = record(bo, "chat");
  await ada.say("<b>héllo</b> 🌍");
  await ada.whisper(bo.player.name, "psst");
  await bo.until(() => lines.length === 2);
  expect(lines).toMatchObject([
    { entity: ada.player.id, text: "<b>héllo</b> 🌍", whisper: false },
    { name: ada.player.name, text: "psst", whisper: true },
  ]);

  const bricks = bo.inventory.get(BRICK)!;
  await ada.give(bo.player.id, BRICK, 5);
  await bo.until(() => bo.inventory.get(BRICK) === bricks + 5);
  expect(ada.inventory.get(BRICK)).toBe(bricks - 5);
  await ada.joinGroup(7);
  await ada.until(() => ada.player.group === 7 && ada.pingMs !== undefined);

  ada.close();
  await bo.until(() => bo.entities.size === 0);
});

test("a blow lands, and both see the health fall", async () => {
  const { ada, bo } = await pair();
  const swings = record(bo, "swing");
  const [from, to] = [ada.player.position, bo.player.position];
  ada.controls.yaw = Math.atan2(to.z - from.z, to.x - from.x);
  ada.swing();
  await bo.until(() => swings.length > 0 && bo.player.health < 100);
  expect(swings).toEqual([{ attacker: ada.player.id, target: bo.player.id, damage: 100 - bo.player.health }]);
  await ada.until(() => ada.entities.get(bo.player.id)!.health === bo.player.health);
});

test("of two blocks placed on one cell one stays, and the other is rolled back", async () => {
  const { ada, bo } = await pair();
  const cell = beside(ada, 0, 3);
  const placings = [ada.placeBlock(cell, BRICK), bo.placeBlock(cell, 11)];
  expect([ada.blocks.get(cell), bo.blocks.get(cell)]).toEqual([BRICK, 11]);
  const outcomes = await Promise.allSettled(placings);
  expect(outcomes.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { code: "cell_occupied" } },
  ]);
  const winner = outcomes[0].status === "fulfilled" ? BRICK : 11;
  await ada.until(() => ada.blocks.get(cell) === winner && bo.blocks.get(cell) === winner);

  await ada.removeBlock(cell);
  await bo.until(() => bo.blocks.get(cell) === 0);
  const far = beside(ada, -25, 0);
  await expect(ada.placeBlock(far, BRICK)).rejects.toMatchObject({ code: "too_far" });
  expect(ada.blocks.get(far)).toBe(0);
});

test("in a world without free travel the view shrinks to what may be fetched", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld({ rings: 5 }), "Ada");
  const errors = record(ada, "chunkError");
  ada.blocks.viewDistance = 160;
  await ada.until(() => ada.blocks.get(beside(ada, 80, 0)) === 0 && ada.blocks.missing === 0);
  expect([ada.blocks.chunk({ x: 4, y: 1, z: 0 }), errors]).toEqual([undefined, []]);
});

test("the world's rim is a shut border", async () => {
  const ada = await enter(cluster.url, await cluster.flatWorld({ rings: 0 }), "Ada");
  await walk(ada, 0, () => ada.borders[0].state === "shut");
  expect(ada.borders[0]).toMatchObject({ reason: { code: "world_rim" }, place: 0 });
});

test("a second login replaces the first, and a kick ends the second", async () => {
  const client = new Client(cluster.url);
  const { player_id } = await client.guest();
  const world = await cluster.flatWorld();
  const first = await client.join({ world, viewDistance: 8 });
  const second = await client.join({ world, viewDistance: 8 });
  await expect(first.until(() => false)).rejects.toMatchObject({ code: "replaced" });
  await cluster.admin(`/api/admin/players/${player_id}/kick`, { reason: "testing" });
  await expect(second.until(() => false)).rejects.toMatchObject({ code: "kicked" });
});

test("after a crash the session resumes by itself, with old and unanswered edits in place", async () => {
  const { ada, bo } = await pair();
  const statuses = record(ada, "status");
  const bricks = ada.inventory.get(BRICK)!;
  const cells = [beside(ada, 0, 3), beside(ada, 1, 3), beside(ada, 2, 3)];
  await ada.placeBlock(cells[0], BRICK);
  const during = ada.placeBlock(cells[1], BRICK);
  await cluster.control.kill();
  const after = ada.placeBlock(cells[2], BRICK);
  await cluster.control.start();
  await Promise.all([during, after]);

  await bo.until(() => cells.every((cell) => bo.blocks.get(cell) === BRICK));
  expect(ada.inventory.get(BRICK)).toBe(bricks - 3);
  expect(statuses[0]).toMatchObject({ state: "reconnecting", reason: { code: "network" } });
  expect(ada.status.state).toBe("playing");
});

test("when the only server stops, the player is told so, and not that they are being moved", async () => {
  const own = await Cluster.serve();
  onTestFinished(() => own.stop());
  const ada = await enter(own.url, await own.flatWorld(), "Ada");
  await own.control.kill("SIGTERM");
  await expect.poll(() => ada.status, { timeout: 10_000 }).toMatchObject({ reason: { code: "server_gone" } });
  await own.control.start();
  await ada.until(() => ada.status.state === "playing");
});
