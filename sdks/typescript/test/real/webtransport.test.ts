import { createSocket } from "node:dgram";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Cluster, type ClusterOptions } from "../../../../testing/cluster.js";
import type * as Sdk from "../../src/index.js";
import { HexGrid } from "../../src/index.js";
import { usePages } from "./pages.js";
import { BRICK, enter, walk } from "./players.js";

declare const sdk: typeof Sdk;

const { origin, visit } = usePages();

/** `serve`, or `api` with no nodes yet. */
async function host(command: "serve" | "api", { args = [], env }: ClusterOptions = {}) {
  const options = { args: ["--cors-origins", origin(0), ...args], env };
  const cluster = await (command === "serve" ? Cluster.serve(options) : Cluster.withNodes([], options));
  onTestFinished(() => cluster.stop());
  return cluster;
}

/** A player in Chromium, standing on loaded ground. `upsets` holds what a seamless game would not have. */
async function enterInPage({ url }: Cluster, options: Sdk.JoinOptions) {
  const { page, errors } = await visit(0);
  const ada = await page.evaluateHandle(
    async ([url, options]) => {
      const client = new sdk.Client(url);
      await client.guest("Ada");
      const session = await client.join({ viewDistance: 32, ...options });
      await session.until(() => session.blocks.missing === 0);
      const upsets: unknown[] = [];
      session.on("status", (status) => upsets.push(status));
      session.on("warp", (position) => upsets.push(position));
      return { session, upsets };
    },
    [url, options] as const,
  );
  const id = await ada.evaluate(({ session }) => session.player.id);
  /** Runs until the player is some steps into another hex. */
  const cross = (yaw: number) =>
    ada.evaluate(async ({ session }, yaw) => {
      const last = session.lastHandoff;
      Object.assign(session.controls, { yaw, forward: 1, run: true });
      await session.until(() => session.lastHandoff !== last);
      const line = session.player.position;
      await session.until(
        () => Math.hypot(session.player.position.x - line.x, session.player.position.z - line.z) > 4,
      );
      session.controls.forward = 0;
      await session.say("across");
      return { transport: session.transport, node: session.place.node };
    }, yaw);
  const transport = () => ada.evaluate(({ session }) => session.transport);
  const upsets = () => ada.evaluate(({ upsets }) => upsets);
  return { page, errors, ada, id, cross, transport, upsets };
}

test("a page plays over WebTransport: it watches, builds, crosses, travels and leaves", async () => {
  const cluster = await host("serve");
  const [world, other] = [await cluster.flatWorld(), await cluster.flatWorld()];
  const bo = await enter(cluster.url, world, "Bo");
  const { errors, ada, id, cross, transport, upsets } = await enterInPage(cluster, { world });
  expect(await transport()).toBe("webtransport");

  // The stream tells of Bo at every fourth tick, so only datagrams can have moved him at most of them.
  const start = bo.player.position.x;
  const walking = walk(bo, 0, () => bo.player.position.x > start + 12);
  const seen = await ada.evaluate(
    async ({ session }, [id, start]) => {
      const latestX = () => session.entities.get(id)?.pose(Number.MAX_SAFE_INTEGER).position.x ?? start;
      await session.until(() => latestX() > start + 2);
      const places = new Set<number>();
      await session.until(() => places.add(latestX()) && latestX() > start + 11);
      return places.size;
    },
    [bo.player.id, start],
  );
  await walking;
  expect(seen).toBeGreaterThan(20);

  const cell = { x: 6, y: 32, z: 6 };
  await ada.evaluate(({ session }, [cell, block]) => session.placeBlock(cell, block), [cell, BRICK] as const);
  await bo.until(() => bo.blocks.get(cell) === BRICK);
  expect(await cross(0)).toMatchObject({ transport: "webtransport" });
  await bo.until(() => (bo.entities.get(id)?.pose().position.x ?? 0) > new HexGrid(32).inradius + 3);
  expect(await upsets()).toEqual([]);

  await Promise.all([
    bo.travel({ world: other }),
    ada.evaluate(({ session }, world) => session.travel({ world }), other),
  ]);
  await bo.until(() => bo.entities.has(id));
  expect(await transport()).toBe("webtransport");

  // Without its Bye the body would stay for 30 s.
  await ada.evaluate(({ session }) => session.close());
  await expect.poll(() => bo.entities.has(id), { timeout: 15_000 }).toBe(false);
  expect(errors).toEqual([]);
});

test("a page crosses between a node with WebTransport and one without, and outlives the first", async () => {
  const cluster = await host("api");
  await cluster.addNode("quic");
  await cluster.addNode("plain", [], { HEXSHARD_WEBTRANSPORT: "off" });
  const world = await cluster.flatWorld();
  const { errors, ada, cross, transport, upsets } = await enterInPage(cluster, { world });
  const home = {
    node: await ada.evaluate(({ session }) => session.place.node),
    transport: await transport(),
  };
  const otherNode = async () => {
    const { servers } = await cluster.admin<Sdk.Schemas["ServerList"]>(
      `/api/admin/servers?world_id=${world}`,
    );
    return servers.find(({ node }) => node !== home.node);
  };
  await expect.poll(otherNode).toBeDefined();
  const { q, r } = (await otherNode())!;
  const { x, z } = new HexGrid(32).centre({ q: q!, r: r! });
  const yaw = Math.atan2(z, x);

  const abroad = await cross(yaw);
  expect([home, abroad]).toContainEqual({ node: "quic", transport: "webtransport" });
  expect([home, abroad]).toContainEqual({ node: "plain", transport: "websocket" });
  expect(await cross(yaw + Math.PI)).toEqual(home);
  if (home.node !== "quic") expect(await cross(yaw)).toEqual(abroad);
  expect([await upsets(), errors]).toEqual([[], []]);

  await cluster.node("quic").kill();
  await ada.evaluate(({ session }) => session.say("still here"));
  expect(await transport()).toBe("websocket");
  expect(errors.filter((error) => error instanceof Error)).toEqual([]);
});

test("where UDP is shut a page falls back to WebSocket, and tries only once", async () => {
  const senders = new Set<number>();
  const hole = createSocket("udp4").on("message", (_, { port }) => senders.add(port));
  onTestFinished(() => void hole.close());
  await once(hole.bind(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${hole.address().port}`;
  const cluster = await host("serve", { args: ["--advertise-udp", address] });
  const { errors, cross, transport, upsets } = await enterInPage(cluster, {
    world: await cluster.flatWorld(),
  });
  expect(await transport()).toBe("websocket");
  expect(await cross(0)).toMatchObject({ transport: "websocket" });
  expect([senders.size, await upsets()]).toEqual([1, []]);
  // Chromium itself logs the handshake that it gave up, which no page can prevent.
  const refusal = `Failed to establish a connection to https://${address}/play`;
  expect(errors.filter((error) => !String(error).startsWith(refusal))).toEqual([]);
});

test("a page that insists on WebTransport is told when the server has none", async () => {
  const cluster = await host("serve", { env: { HEXSHARD_WEBTRANSPORT: "off" } });
  const joining = enterInPage(cluster, { world: await cluster.flatWorld(), transport: "webtransport" });
  await expect(joining).rejects.toThrow("the server offers no WebTransport");
});
