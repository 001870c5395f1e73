import type { Schemas } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";

test("a player crosses to another node with no reload and no change of facing", async ({ host, join }) => {
  const { cluster, url, world } = await host({ nodes: ["north", "south"] });
  const fox = await join(url, "Fox");
  const node = await fox.detail("Node").innerText();
  await expect(fox.detail("Transport")).toHaveText("WebTransport");
  const beyond = await fox.faceAnotherNode(cluster, world);
  const facing = await fox.detail("Facing").innerText();

  await fox.holdUntil("w", () => expect(fox.detail("Hex")).toHaveText(`${beyond.q}, ${beyond.r}`));
  await expect(fox.detail("Node")).toHaveText(beyond.node!);
  await expect(fox.detail("Last handoff")).toHaveText(new RegExp(`^\\d+ ms, from ${node}$`));
  await expect(fox.detail("Transport")).toHaveText("WebTransport");
  await expect(fox.detail("Facing")).toHaveText(facing);
  expect(fox.loads).toBe(1);
});

test("play resumes on another node when one is killed", async ({ host, join }) => {
  const { cluster, url } = await host({ nodes: ["north", "south"] });
  const fox = await join(url, "Fox");
  const node = await fox.detail("Node").innerText();
  fox.expectFailedConnectionsTo(cluster.node(node).url);
  await cluster.node(node).kill();
  await expect(fox.page.getByRole("alert")).toContainText("Reconnecting");

  await expect(fox.detail("Node")).toHaveText(node === "north" ? "south" : "north");
  await expect(fox.page.getByRole("alert")).toBeHidden();
  await fox.walk("s", 3);
  await fox.say("still here");
  await expect(fox.chat).toContainText("Fox: still here");
  expect(fox.loads).toBe(1);
});

test("a full hex is a wall that shows the queue place, and opens when a seat is free", async ({
  host,
  join,
}) => {
  const { cluster, url, world } = await host({ world: { max_players: 1 } });
  const fox = await join(url, "Fox");
  await fox.holdUntil("w", () => expect(fox.page.getByText("This is the edge of the world.")).toBeVisible());
  await expect(fox.detail("Hex")).toHaveText("1, 0");
  const spawnHex = async () =>
    (await cluster.admin<Schemas["HexList"]>(`/api/worlds/${world}/hexes`)).hexes[0];
  await expect.poll(spawnHex).not.toMatchObject({ status: "full" });
  const owl = await join(url, "Owl");
  await expect(owl.detail("Hex")).toHaveText("0, 0");

  await owl.holdUntil("w", async () => {
    await expect(owl.page.locator("#border")).toHaveText(/That hex is full. You are next in the queue/);
    await fox.page.keyboard.press("Escape");
    await fox.page.getByRole("button", { name: "Leave the world" }).click();
    await expect(owl.detail("Hex")).toHaveText("1, 0");
  });
});
