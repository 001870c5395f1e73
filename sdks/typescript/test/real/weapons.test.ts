import { afterAll, beforeAll, expect, test } from "vitest";
import { Cluster } from "../../../../testing/cluster.js";
import * as sdk from "../../src/index.js";
import { usePages } from "./pages.js";
import { enter } from "./players.js";

const { origin, visit } = usePages();

const [DOOR, ORE, MUSKET, MORTAR, PICK, BALL] = [1100, 1110, 1200, 1201, 1202, 1203];
const colour = "#808080";
const SCRIPT = [
  'local hexshard = require("@hexshard")',
  "function hexshard.on.message(player, name, data)",
  '  if name == "stand" then player:teleport(data) return end',
  "  player:set_movement({ walk = 8 })",
  "  player:push({ x = 0, y = 10, z = 0 })",
  "end",
];

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.serve({ args: ["--cors-origins", origin(0)] });
  const { blocks } = await cluster.admin<sdk.Schemas["Game"]>("/api/game");
  const gun = {
    attack: "hitscan",
    harm: { damage: 30 },
    range_mm: 50_000,
    magazine: 2,
    reload_ticks: 4,
    ammo: BALL,
  };
  const shell = { size_mm: 200, speed_mm_s: 20_000, gravity_mm_s2: 10_000, lifetime_ms: 5000, harm: {} };
  await cluster.rewriteGame(SCRIPT, {
    blocks: [
      ...blocks.filter(({ id }) => id <= sdk.WATER),
      { id: DOOR, name: "door", colour, solid: true, shape: "door" },
      {
        id: ORE,
        name: "seam",
        colour,
        solid: true,
        digging: { time_ms: 2000, tool: "pick", needs_tool: true },
      },
    ],
    items: [
      { id: MUSKET, name: "musket", colour, weapon: gun },
      { id: MORTAR, name: "mortar", colour, weapon: { attack: { projectile: 1 } } },
      { id: PICK, name: "pick", colour, tool: { sort: "pick", speed_percent: 400 } },
      { id: BALL, name: "ball", colour },
    ],
    projectiles: [{ id: 1, name: "shell", colour, ...shell }],
    starting_items: { [DOOR]: 1, [ORE]: 1, [MUSKET]: 1, [MORTAR]: 1, [PICK]: 1, [BALL]: 5 },
  });
});
afterAll(() => cluster?.stop());

interface Scene {
  url: string;
  world: string;
  target: number;
  transport: sdk.Transport;
}

/** Ada's part. It also runs in a page, so it uses nothing from outside itself. */
async function play({ Client, variantFor }: typeof sdk, { url, world, target, transport }: Scene) {
  const client = new Client(url);
  await client.guest("Ada");
  const session = await client.join({ world, transport, viewDistance: 32 });
  const { game, blocks, controls } = session;
  const next = <Name extends keyof sdk.SessionEvents>(name: Name) =>
    new Promise<sdk.SessionEvents[Name]>((resolve) => session.on(name, resolve));
  try {
    await session.send("stand", { x: 0.5, y: 32, z: 0.5 });
    await session.until(
      () => blocks.missing === 0 && session.player.position.x === 0.5 && session.entities.has(target),
    );

    session.hold(game.item("musket")!.id);
    await session.until(() => session.magazine());
    if (session.magazine()!.rounds === 0) session.useItem("reload");
    await session.until(() => session.magazine()?.rounds === 2 && session.magazine()?.reloadMs === 0);
    const feet = session.entities.get(target)!.pose().position;
    session.aimAt({ ...feet, y: feet.y + 1 });
    session.useItem();
    const [used, hurt] = await Promise.all([next("used"), next("hurt")]);
    await session.until(
      () => session.magazine()?.rounds === 1 && session.inventory.get(game.item("ball")!.id) === 4,
    );

    session.hold(game.item("mortar")!.id);
    Object.assign(controls, { yaw: Math.PI, pitch: 0.2 });
    session.setTrigger("primary");
    const landing = next("impact");
    await session.until(() => session.projectiles().length > 0);
    session.setTrigger(undefined);
    const shell = session.projectiles()[0].type?.name;
    const impact = await landing;

    const cell = { x: 0, y: 32, z: 3 };
    const floor = blocks.raycast({ x: 0.5, y: 33, z: 3.5 }, { x: 0, y: -1, z: 0 }, 2)!;
    await session.placeBlock(cell, variantFor(game.block("door")!, Math.PI / 2, floor));
    await session.open(cell, true);
    const door = blocks.get(cell);

    const seam = { x: 0, y: 32, z: -3 };
    const ore = game.block("seam")!.id;
    await session.placeBlock(seam, ore);
    const codeOf = (request: Promise<void>) => request.catch((error: sdk.Refusal) => error.code);
    const digs = [await codeOf(session.removeBlock(seam))];
    session.hold(game.item("pick")!.id);
    const givenUp = codeOf(session.removeBlock(seam));
    session.stopDigging();
    digs.push(await givenUp, await codeOf(session.removeBlock(seam)));
    const dug = blocks.get(seam);

    const before = session.stats.corrections;
    controls.forward = 1;
    await session.send("hurry");
    await session.until(() => session.player.position.y > 33);
    await session.until(() => session.player.grounded && session.player.velocity.x < -7.9);
    await session.say("landed");
    const corrections = session.stats.corrections - before;
    return {
      id: session.player.id,
      transport: session.transport,
      used,
      hurt,
      shell,
      impact,
      door,
      digs,
      dug,
      corrections,
    };
  } finally {
    session.close();
  }
}

async function playInPage(scene: Scene): ReturnType<typeof play> {
  const { page, errors } = await visit(0);
  const outcome = await page.evaluate<Awaited<ReturnType<typeof play>>>(
    `(${play})(sdk, ${JSON.stringify(scene)})`,
  );
  expect(errors).toEqual([]);
  return outcome;
}

test.each(["websocket", "webtransport"] as const)(
  "over %s a player shoots, lobs a shell, opens a door, digs and is thrown",
  async (transport) => {
    const world = await cluster.flatWorld({ hex_radius: 128 });
    const bo = await enter(cluster.url, world, "Bo");
    await bo.send("stand", { x: 10.5, y: 32, z: 0.5 });
    const heldByOthers = new Set<number | undefined>();
    bo.on("tick", () => bo.entities.forEach(({ held }) => heldByOthers.add(held)));

    const scene = { url: cluster.url, world, target: bo.player.id, transport };
    const { id, ...outcome } = await (transport === "websocket" ? play(sdk, scene) : playInPage(scene));
    expect(outcome).toMatchObject({
      transport,
      used: { entity: id, item: MUSKET, ends: [{ x: expect.closeTo(10.2, 0), y: expect.closeTo(33, 0) }] },
      hurt: { victim: bo.player.id, by: id, damage: 30 },
      shell: "shell",
      impact: { kind: 1, position: { x: expect.closeTo(-21, -0.5), y: expect.closeTo(32, 1) } },
      door: DOOR + 1 + sdk.DOOR_OPEN,
      digs: ["needs_tool", "cancelled", undefined],
      dug: sdk.AIR,
      corrections: 0,
    });
    expect([bo.player.health, bo.blocks.get({ x: 0, y: 32, z: 3 })]).toEqual([70, outcome.door]);
    expect([...heldByOthers]).toEqual(expect.arrayContaining([MUSKET, MORTAR, PICK]));
  },
);
