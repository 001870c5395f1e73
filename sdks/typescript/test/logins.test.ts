import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Client, createApi, type LoginStorage } from "../src/index.js";
import { serve } from "./serve.js";

function memoryStorage(): LoginStorage & { items: Map<string, string> } {
  const items = new Map<string, string>();
  return {
    items,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
  };
}

const OLD = { player_id: "p1", token: "old", refresh_token: "first" };
const NEW = { player_id: "p1", token: "new", refresh_token: "second" };

/** Takes only the new token, and answers a refresh with `status`. */
async function renewing(status: number) {
  const calls: string[] = [];
  const url = await serve((request, response) => {
    calls.push(request.url!);
    const isRefresh = request.url === "/api/auth/refresh";
    response.statusCode = isRefresh ? status : request.headers.authorization === "Bearer new" ? 200 : 401;
    const refusal = { error: response.statusCode === 401 ? "unauthorized" : "unavailable", message: "no" };
    response.end(JSON.stringify(response.statusCode !== 200 ? refusal : isRefresh ? NEW : { name: "Ada" }));
  });
  const storage = memoryStorage();
  const client = new Client(url, { storage });
  client.login = OLD;
  return { url, calls, storage, client };
}

test("calls that meet an expired token share one refresh, which is stored", async () => {
  const { url, calls, storage, client } = await renewing(200);
  expect(await Promise.all([client.me(), client.me(), client.me()])).toEqual(Array(3).fill({ name: "Ada" }));
  expect(calls.filter((path) => path === "/api/auth/refresh")).toHaveLength(1);
  expect(new Client(`${url}/`, { storage }).login).toEqual(NEW);
  expect(new Client(`${url}/other`, { storage }).login).toBeUndefined();
});

test("a refused refresh forgets the login", async () => {
  const { storage, client } = await renewing(401);
  await expect(client.me()).rejects.toMatchObject({ code: "unauthorized", status: 401 });
  expect([client.login, storage.items.size]).toEqual([undefined, 0]);
});

test.each([200, 401])("a refresh answered %i leaves another tab's player in the storage", async (status) => {
  const { url, storage, client } = await renewing(status);
  const guest = { player_id: "p2", token: "guest's", refresh_token: "guest's only" };
  new Client(url, { storage }).login = guest;
  await client.me().catch(() => undefined);
  expect(new Client(url, { storage }).login).toEqual(guest);
});

test("a device token outlasts a logout, and goes with the next password", async () => {
  const bodies: object[] = [];
  const url = await serve(async (request, response) => {
    bodies.push((await json(request)) as object);
    response.end(JSON.stringify({ ...OLD, device_token: "known" }));
  });
  const storage = memoryStorage();
  const client = new Client(url, { storage });
  await client.register("Ada", "secret");
  await client.logOut();
  expect([client.login, new Client(url, { storage }).login]).toEqual([undefined, undefined]);
  await new Client(url, { storage }).logIn("Ada", "secret");
  expect(bodies.slice(1)).toEqual([
    { refresh_token: "first" },
    { name: "Ada", password: "secret", device_token: "known" },
  ]);
});

test("a refresh that fails keeps the login", async () => {
  const { client } = await renewing(503);
  await expect(client.me()).rejects.toMatchObject({ code: "unavailable", status: 503 });
  expect(client.login).toEqual(OLD);
});

test("a damaged stored login counts as none", () => {
  const storage = { ...memoryStorage(), getItem: () => "{" };
  expect(new Client("http://127.0.0.1", { storage }).login).toBeUndefined();
});

test.each([200, 502])("a page from something else, with status %i, is a bad_reply", async (status) => {
  const url = await serve((_, response) => response.writeHead(status).end("<html>"));
  await expect(new Client(url).worlds()).rejects.toMatchObject({ name: "HexshardError", code: "bad_reply" });
});

test("a broken connection is a network error", async () => {
  const url = await serve((request) => request.socket.destroy());
  await expect(new Client(url).guest()).rejects.toMatchObject({ code: "network", status: 0 });
});

test("a key that cannot be sent is refused without being quoted", async () => {
  const url = await serve((_, response) => response.end("{}"));
  const error = await createApi(url, "sec\nret")
    .GET("/api/worlds")
    .catch((error) => error);
  expect(error).toMatchObject({ code: "unauthorized", message: expect.not.stringContaining("sec") });
});
