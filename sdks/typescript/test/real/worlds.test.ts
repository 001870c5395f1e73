import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { addTwoGames } from "../../../../testing/two-games.js";
import { Client, type JoinOptions, type Session } from "../../src/index.js";
import { beside, BRICK } from "./players.js";

let cluster: Cluster;
let hall: string;
let front: string;
beforeAll(async () => {
  cluster = await Cluster.serve();
  ({ hall, front } = await addTwoGames(cluster));
});
afterAll(() => cluster?.stop());

async function join(client: Client, options: JoinOptions = {}): Promise<Session> {
  const session = await client.join({ viewDistance: 16, ...options });
  onTestFinished(() => session.close());
  return session;
}

async function newcomer(name: string, options?: JoinOptions) {
  const client = new Client(cluster.url);
  await client.guest(name);
  return { client, session: await join(client, options) };
}

const bagOf = ({ inventory, game }: Session) =>
  Object.fromEntries([...inventory].map(([id, count]) => [game.item(id)?.name, count]));
const standsIn = (session: Session, world: string) =>
  session.until(
    () =>
      session.place.zoneId.startsWith(`${world}_`) && session.blocks.missing === 0 && session.player.grounded,
  );

test("a session goes through a portal, a reset and the closing of its world", async () => {
  const { client, session } = await newcomer("Ada");
  expect((await client.games()).map(({ name }) => name)).toEqual(["Frontier", "Lobby", "War"]);
  await standsIn(session, hall);
  expect([session.game.name, bagOf(session)]).toEqual(["Lobby", { ticket: 3, brick: 20 }]);

  await session.send("go", "Front");
  await standsIn(session, front);
  expect([session.game.name, bagOf(session)]).toEqual(["War", { shell: 7, brick: 50 }]);
  await expect.poll(() => session.shown().map(({ id }) => id)).toEqual(["orders"]);
  const floor = await fetch(session.game.presentation.file("images/floor.png")!.url);
  expect(floor.headers.get("content-type")).toBe("image/png");

  const cell = beside(session, 2, 0);
  await session.placeBlock(cell, BRICK);
  const afterReset = new Promise((resolve) => session.on("reset", () => resolve(session.blocks.get(cell))));
  await cluster.admin(`/api/admin/worlds/${front}/reset`, { parts: ["blocks"] });
  expect(await afterReset).toBeUndefined();
  await standsIn(session, front);
  expect([session.blocks.get(cell), bagOf(session)]).toEqual([0, { shell: 7, brick: 49 }]);

  session.close();
  const resumed = await join(client, { resume: true });
  expect(resumed.game.name).toBe("War");
  await cluster.admin(`/api/admin/worlds/${front}`, { closed: true }, "PATCH");
  onTestFinished(
    async () => void (await cluster.admin(`/api/admin/worlds/${front}`, { closed: false }, "PATCH")),
  );
  await standsIn(resumed, hall);
  expect([resumed.game.name, bagOf(resumed)]).toEqual(["Lobby", { ticket: 3, brick: 20 }]);
  await expect(resumed.travel({ world: front })).rejects.toMatchObject({ code: "forbidden" });
});
