import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { test } from "./harness.ts";

const PREFIX = "/games/hexshard";

test("the game plays behind a proxy's path prefix, and says why it was kicked", async ({ host, join }) => {
  const { cluster, world } = await host();
  const proxy = createServer((asked, answer) => {
    if (!asked.url!.startsWith(`${PREFIX}/`)) return void answer.writeHead(404).end();
    const { method, headers } = asked;
    const onward = request(cluster.url + asked.url!.slice(PREFIX.length), { method, headers }, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode!, reply.headers)),
    );
    asked.pipe(onward.on("error", () => answer.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    const { port } = proxy.address() as AddressInfo;
    const fox = await join(`http://127.0.0.1:${port}${PREFIX}/?world=${world}`, "Fox");
    await fox.walk("w", 2);

    const { players } = await cluster.admin<{ players: { player_id: string }[] }>("/api/admin/players");
    await cluster.admin(`/api/admin/players/${players[0].player_id}/kick`, { reason: "<b>time is up</b>" });
    await expect(fox.page.getByRole("dialog")).toContainText(/removed from the world.*<b>time is up<\/b>/);
  } finally {
    proxy.close();
  }
});
