import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { blockOfColour, Client, mayBuildAt, unwrap } from "../../src/index.js";
import { beside, record } from "./players.js";

let cluster: Cluster;
beforeAll(async () => void (cluster = await Cluster.serve()));
afterAll(() => cluster?.stop());

async function customer(name: string) {
  const client = new Client(cluster.url);
  await client.guest(name);
  const { player_id: id } = await client.upgrade("a long password");
  await cluster.admin("/api/admin/credits/grant", { player_id: id, amount: 150 });
  return { client, api: client.api, id };
}

test("an owner travels to her zone, and a friend joins her, rents, builds and is shut out", async () => {
  const world = await cluster.flatWorld();
  const [ada, bo] = [await customer("Ada"), await customer("Bo")];
  const body = { name: "Harbour", size_tier: "plot", coord_x: 0, coord_y: 0 };
  const { id: zone } = await unwrap(ada.api.POST("/api/zones", { body }));
  const params = { path: { id: zone } };
  const owner = await ada.client.join({ world, viewDistance: 32 });
  onTestFinished(() => owner.close());
  await owner.until(() => owner.blocks.missing === 0 && owner.player.grounded);
  const [home, bag] = [owner.player.position, owner.inventory];

  await owner.travel({ zone });
  expect(owner.place).toMatchObject({ kind: "owned", isOwner: true, size: { x: 64, y: 64, z: 64 } });
  await owner.until(() => owner.blocks.missing === 0);
  const [orange, mark] = [blockOfColour(0xff8800), beside(owner, 3, 0)];
  await owner.placeBlock(mark, orange);
  owner.controls.lift = 1;
  await owner.until(() => owner.player.position.y > 5);
  owner.controls.lift = undefined;
  const file = await unwrap(ada.api.GET("/api/zones/{id}/export", { params, parseAs: "blob" }));
  const copy = { ...mark, y: 7 };
  await ada.client.importBuild(zone, file, { at: copy });
  await owner.until(() => owner.blocks.get(copy) === orange);

  await expect(bo.client.join({ zone, friend: ada.id })).rejects.toMatchObject({ code: "forbidden" });
  await ada.api.PUT("/api/friends/{player}", { params: { path: { player: bo.id } } });
  await bo.api.PUT("/api/friends/{player}", { params: { path: { player: ada.id } } });
  const tenant = await bo.client.join({ zone, friend: ada.id, viewDistance: 32 });
  onTestFinished(() => tenant.close());
  await tenant.until(() => tenant.blocks.get(mark) === orange && tenant.entities.has(owner.player.id));
  const cell = { ...mark, z: mark.z + 2 };
  const corner = [cell.x, cell.y, cell.z];
  const offer = { name: "Stall", min: corner, max: corner, rent: 20, period: "daily" as const };
  const stall = await unwrap(ada.api.POST("/api/zones/{id}/sub-zones", { params, body: offer }));
  await expect(tenant.placeBlock(cell, orange)).rejects.toMatchObject({ code: "no_build_right" });
  await bo.api.POST("/api/sub-zones/{id}/lease", { params: { path: { id: stall.id } }, body: {} });
  await tenant.until(() => mayBuildAt(tenant.place, cell));
  await tenant.placeBlock(cell, orange);

  // A restart shows that joining again leads to the zone, not to the world.
  await cluster.control.restart();
  const events = record(tenant, "gameEvent");
  await tenant.removeBlock(cell);
  await cluster.admin(`/api/zones/${zone}/events`, { event: { round: 2 } });
  await tenant.until(() => events.length > 0);
  expect([tenant.place.zoneId, events]).toEqual([zone, [{ round: 2 }]]);

  await owner.until(() => owner.status.state === "playing");
  await owner.travel({ world });
  await owner.until(() => owner.blocks.missing === 0);
  expect([owner.player.position, owner.inventory]).toEqual([home, bag]);
  await ada.api.PATCH("/api/zones/{id}", { params, body: { visibility: "private" } });
  await expect(tenant.until(() => false)).rejects.toMatchObject({ code: "forbidden" });
});
