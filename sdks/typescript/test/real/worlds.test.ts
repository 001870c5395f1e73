import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import { addTwoGames } from "../../../../testing/two-games.js";
import { Client, type JoinOptions, type Session } from "../../src/index.js";
import { beside, BRICK, record } from "./players.js";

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

test("players speak in channels, keep a chat group and a block list, and read a leaderboard", async () => {
  const [bo, cy, di] = [
    await newcomer("Bo", { world: front }),
    await newcomer("Cy", { world: front }),
    await newcomer("Di"),
  ];
  const [heardByCy, heardByDi] = [record(cy.session, "chat"), record(di.session, "chat")];
  const announcements = record(cy.session, "announcement");
  await Promise.all([bo, cy].map(({ session }) => session.send("enlist", "red")));

  const { id: group } = await bo.client.chatGroups.create("Scouts");
  await bo.client.chatGroups.invite(group, "Di");
  expect((await di.client.chatGroups.list()).invitations).toMatchObject([
    { id: group, invited_by: { name: "Bo" } },
  ]);
  await di.client.chatGroups.join(group);
  await bo.session.speak("world", "To all");
  await bo.session.speak(group, "To scouts");
  await bo.session.speak("faction", "To reds");
  await cy.session.until(() => heardByCy.length === 2);
  await di.session.until(() => heardByDi.length === 1);
  expect(heardByDi).toMatchObject([{ name: "Bo", text: "To scouts", channel: group }]);
  await di.client.chatGroups.leave(group);
  await expect(di.session.speak(group, "Too late")).rejects.toThrow();

  await cy.client.blockList.add("Bo");
  expect(await cy.client.blockList.list()).toMatchObject([{ name: "Bo" }]);
  await bo.session.speak("world", "Unheard");
  await bo.session.send("announce", "Dawn");
  await cy.session.until(() => announcements.length > 0);
  expect(announcements).toEqual([{ text: "Dawn", channel: "world" }]);
  expect(heardByCy.map(({ channel, text }) => [channel, text])).toEqual([
    ["world", "To all"],
    ["faction", "To reds"],
  ]);
  await cy.client.blockList.remove("Bo");
  expect(await cy.client.blockList.list()).toEqual([]);

  await bo.session.send("score", "kills 3");
  await cy.session.send("score", "kills 8");
  const { leaderboards } = new Client(cluster.url);
  expect(await leaderboards.list(front)).toEqual([{ name: "kills", players: 2 }]);
  const { rows } = await leaderboards.page(front, "kills", { page: 2, limit: 1 });
  expect(rows).toMatchObject([{ rank: 2, name: "Bo", score: 3 }]);
  expect(await leaderboards.rowOf(front, "kills", "Cy")).toMatchObject({ rank: 1, score: 8 });
  expect(await leaderboards.rowOf(front, "kills", "Di")).toBeUndefined();
});
