import { expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { PrefixProxy } from "../../../../testing/proxy.js";
import { beside, BRICK, enter, record } from "./players.js";

test("under a path prefix a player joins, and builds on through a cut link with each edit applied once", async () => {
  const proxy = await new PrefixProxy().start();
  onTestFinished(() => proxy.stop());
  const cluster = await Cluster.serve({ args: ["--advertise", proxy.url] });
  onTestFinished(() => cluster.stop());
  proxy.port = Number(new URL(cluster.url).port);

  const ada = await enter(`${proxy.url}/`, await cluster.flatWorld(), "Ada");
  const statuses = record(ada, "status");
  const { position } = ada.player;
  const bricks = ada.inventory.get(BRICK)!;
  const cells = [-2, -1, 0, 1, 2].map((dx) => beside(ada, dx, 3));
  const placings = [ada.placeBlock(cells[0], BRICK), ada.placeBlock(cells[1], BRICK)];
  await placings[0];
  placings.push(...cells.slice(2).map((cell) => ada.placeBlock(cell, BRICK)));
  proxy.cut();
  await Promise.all(placings);

  expect(statuses[0]).toMatchObject({ state: "reconnecting", reason: { code: "network" } });
  expect(ada.inventory.get(BRICK)).toBe(bricks - cells.length);
  expect(ada.player.position).toEqual(position);
  expect(proxy.upgrades.filter((path) => path.includes("/play"))).toHaveLength(2);
});
