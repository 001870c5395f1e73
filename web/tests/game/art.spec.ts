import { createHash } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { gameFolder, type Pixel, png, wav, writeFiles } from "../../../testing/art.ts";
import { listenTo } from "./ears.ts";
import { test } from "./harness.ts";
import type { Player } from "./player.ts";

const SMALL = { viewport: { width: 560, height: 360 } };
const GROUND = 32;
const EYE = GROUND + 1.62;
const RED: Pixel = [255, 0, 0];
const GREEN: Pixel = [0, 255, 0];
const BLUE: Pixel = [0, 0, 255];
const YELLOW: Pixel = [255, 255, 0];
const CLEAR: Pixel = [0, 0, 0, 0];

const COMMAND = `commands.do.label = "Do"`;

/** A script in which each `/do NAME` runs some lines. Players start at 0.5, 32, 0.5. */
function scriptOf(actions: Record<string, string>): string {
  return `
    local hexshard = require("@hexshard")
    local hex, on = hexshard.hex, hexshard.on
    local function at(x, up, z) return { x = x, y = ${GROUND} + up, z = z } end
    function on.message(player, _, action)
      if action == "start" then player:teleport(at(0.5, 0, 0.5)) end
      ${Object.entries(actions)
        .map(([name, lines]) => `if action == "${name}" then ${lines} end`)
        .join("\n")}
    end
    return nil`;
}

async function start(player: Player): Promise<void> {
  await player.say("/do start");
  await expect(player.detail("Position")).toContainText(`0.5, ${GROUND}.0, 0.5`);
}

/** The mean red, green and blue that the world shows in a small square, some pixels from the crosshair. */
async function colourAt({ page }: Player, right = 0, down = 0): Promise<number[]> {
  const { width, height } = page.viewportSize()!;
  const clip = { x: width / 2 + right - 2, y: height / 2 + down - 2, width: 4, height: 4 };
  const showHud = (visibility: string) =>
    page.locator("#view").evaluate((view, value) => {
      [document.body.style.visibility, view.style.visibility] = [value, "visible"];
    }, visibility);
  await showHud("hidden");
  const shot = await page.screenshot({ clip });
  await showHud("");
  return page.evaluate(
    async (bytes) => {
      const painter = new OffscreenCanvas(4, 4).getContext("2d")!;
      painter.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      const { data } = painter.getImageData(0, 0, 4, 4);
      return [0, 1, 2].map((channel) =>
        data.reduce((sum, value, n) => sum + (n % 4 === channel ? value / 16 : 0), 0),
      );
    },
    [...shot],
  );
}

/** The name of a pure colour, in whatever light. A blend of two has none. */
function hueOf(colour: number[]): string {
  const most = Math.max(...colour);
  const channels = colour.map((value) => (value > 0.7 * most ? 1 : value < 0.25 * most ? 0 : "?")).join("");
  const names: Record<string, string> = {
    "100": "red",
    "010": "green",
    "001": "blue",
    "110": "yellow",
    "101": "magenta",
  };
  return names[channels] ?? `a blend of ${colour.map(Math.round).join()}`;
}

const expectHue = (player: Player, hue: string, right = 0, down = 0) =>
  expect.poll(() => colourAt(player, right, down).then(hueOf)).toBe(hue);

/** When the page began each fetch of a file, in milliseconds after the player stood. The HUD's icons do not count. */
function fetchesOf(page: Page, file: Buffer): Promise<number[]> {
  return page.evaluate((id) => {
    const [stood] = performance.getEntriesByName("standing on terrain");
    const fetches = (performance.getEntriesByType("resource") as PerformanceResourceTiming[]).filter(
      ({ name, initiatorType }) => name.endsWith(id) && initiatorType === "fetch",
    );
    return fetches.map(({ startTime }) => startTime - stood.startTime);
  }, createHash("sha256").update(file).digest("hex"));
}

const meshings = (page: Page) => page.evaluate(() => performance.getEntriesByName("mesh chunk").length);

/** Their number once all the land in view has come. */
async function settledMeshings(page: Page): Promise<number> {
  for (let before = -1; ; await page.waitForTimeout(2000)) {
    const count = await meshings(page);
    if (count === before) return count;
    before = count;
  }
}

test("blocks show their textures, which load when needed and change on a save @main", async ({
  host,
  visit,
}) => {
  const images = {
    "images/lawn.png": png(300, 300, () => [255, 0, 255]),
    "images/quarters.png": png(2, 2, (x, y) => [RED, GREEN, BLUE, YELLOW][y * 2 + x]),
    "images/half.png": png(16, 16, (x) => (x < 8 ? CLEAR : BLUE)),
    "images/yellow.png": png(16, 16, () => YELLOW),
    "images/unseen.png": png(16, 16, () => [18, 52, 86]),
  };
  const game = gameFolder({
    ...images,
    "game.toml": `${COMMAND}
      [blocks.grass]
      texture = { top = "lawn" }
      [blocks.crate]
      id = 100
      texture = { side = "yellow", west = "quarters" }
      [blocks.vine]
      id = 101
      passable = true
      texture = "half"
      [blocks.sign]
      id = 102
      shape = "panel"
      texture = { side = "yellow", west = "quarters" }
      [blocks.unseen]
      id = 110
      texture = "unseen"
      [particles.puff]
      count = 5
      image = "yellow"
      colour = "#00ffff"
      end_colour = "#00ffff"
      size = 0.6
      end_size = 0.6
      speed = 0
      rise = 0
      gravity = 0
      radius = 0.05
      lifetime = 10`,
    "scripts/main.luau": scriptOf({
      crate: `hex.set_block(at(2, 1, 0), "crate")`,
      vine: `hex.set_block(at(1, 1, 0), "vine")`,
      sign: `hex.set_block(at(0, 1, 1), "sign", { facing = math.pi / 2 })`,
      puff: `hex.particles("puff", at(0.5, 1.5, 1.4))`,
    }),
  });
  const fox = await visit((await host({ game })).url, SMALL);
  // On Auto, a fast machine widens its view during the test, and meshes the new land.
  await fox.page.evaluate(() => localStorage.setItem("hexshard:preferences", "graphics=low"));
  await fox.page.reload();
  await fox.page.getByLabel("Your name").fill("Fox");
  await fox.play();
  await start(fox);

  await test.step("a built-in block's texture is fetched once the player stands", async () => {
    await fox.face([2.5, GROUND + 1.5, 0.5]);
    await expectHue(fox, "magenta", -100, 120);
    const [after, ...more] = await fetchesOf(fox.page, images["images/lawn.png"]);
    // Firefox's clock counts whole milliseconds, so the two moments can be equal.
    expect([after >= 0, more]).toEqual([true, []]);
    expect(await fetchesOf(fox.page, images["images/quarters.png"])).toEqual([]);
  });
  await test.step("pixel art is upright, unmirrored and sharp", async () => {
    await fox.say("/do crate");
    await expectHue(fox, "red", -24, -24);
    await expectHue(fox, "green", 24, -24);
    await expectHue(fox, "blue", -24, 24);
    await expectHue(fox, "yellow", 24, 24);
  });
  await test.step("a saved image shows with no land meshed again", async () => {
    const [before, loads] = [await settledMeshings(fox.page), fox.loads];
    writeFiles(game, { "images/quarters.png": png(2, 2, (x) => (x === 0 ? GREEN : RED)) });
    await expectHue(fox, "green", -24, -24);
    expect([await meshings(fox.page), fox.loads]).toEqual([before, loads]);
  });
  await test.step("the crate shows through the clear half of a passable block", async () => {
    await fox.say("/do vine");
    await expectHue(fox, "blue", 60, 0);
    await expectHue(fox, "green", -50, 0);
  });
  await test.step("a shaped block's faces turn with it", async () => {
    await fox.say("/do sign");
    await fox.face([0.5, GROUND + 1.5, 1.9]);
    await expectHue(fox, "green", -24, 0);
    await expectHue(fox, "red", 24, 0);
  });
  await test.step("particles show their image, tinted", async () => {
    await fox.say("/do puff");
    await expectHue(fox, "green", 24, 0);
  });
  expect(await fetchesOf(fox.page, images["images/unseen.png"])).toEqual([]);
});

test("sounds come from where they are, and music plays on across a border", async ({ host, visit }) => {
  const pitches = { theme: 300, battle: 600, bell: 900, horn: 1200, thud: 1500, ouch: 1800, toot: 2100 };
  const sounds = Object.fromEntries(
    Object.entries(pitches).map(([name, hertz]) => [
      `sounds/${name}.wav`,
      wav({ hertz, seconds: 6, volume: 0.6, rate: 8000 }),
    ]),
  );
  const game = gameFolder({
    ...sounds,
    "game.toml": `${COMMAND}
      [audio]
      music = ["theme"]
      hurt = "ouch"
      [sounds.horn]
      file = "horn"
      range = 10
      [blocks.crate]
      id = 100
      sound = "thud"
      [items.flute]
      id = 200
      cooldown = 0.5
      sound = "toot"
      [starting_items]
      flute = 1`,
    "scripts/main.luau": scriptOf({
      ring: `hex.sound("horn", at(0.5, 1.6, 12)) hex.sound("bell", at(0.5, 1.6, 12))`,
      build: `hex.set_block(at(0, 1, -3), "crate")`,
      dig: `hex.set_block(at(0, 1, -3), "air")`,
      hurt: `player:hurt(1)`,
      battle: `player:set_music("battle")`,
      peace: `player:set_music(false)`,
      edge: `player:teleport(at(25, 0, 0.5))`,
    }),
  });
  const fox = await visit((await host({ game })).url, SMALL);
  const hear = await listenTo(fox.page);
  const loudness = (name: keyof typeof pitches) => () =>
    hear(pitches[name]).then((ears) => Math.max(...ears));
  const heard = (name: keyof typeof pitches) =>
    expect.poll(loudness(name), { intervals: [50] }).toBeGreaterThan(0.1);
  const silent = (name: keyof typeof pitches) =>
    expect.poll(loudness(name), { intervals: [50] }).toBeLessThan(0.02);
  const rightward = (name: keyof typeof pitches) =>
    expect.poll(() => hear(pitches[name]).then(([left, right]) => right - left), { intervals: [50] });
  await fox.page.getByLabel("Your name").fill("Fox");
  await fox.play();
  await heard("theme");
  await start(fox);
  await fox.face([100, EYE, 0.5]);

  await test.step("a sound's first playing is heard on its side, unless it is out of range", async () => {
    await fox.say("/do ring");
    await rightward("bell").toBeGreaterThan(0.1);
    expect(await fetchesOf(fox.page, sounds["sounds/horn.wav"])).toEqual([]);
  });
  await test.step("a game's sound takes a stock tone's place", async () => {
    await fox.say("/do hurt");
    await heard("ouch");
  });
  await test.step("an item sounds as it is used", async () => {
    await fox.page.keyboard.press("1");
    await fox.click("left");
    await heard("toot");
  });
  await test.step("a block sounds as another places it and digs it", async () => {
    await fox.say("/do build");
    await rightward("thud").toBeLessThan(-0.1);
    await silent("thud");
    await fox.say("/do dig");
    await rightward("thud").toBeLessThan(-0.1);
  });
  await test.step("a script's music takes over, outlasts a crossing, and can be silenced", async () => {
    await fox.say("/do battle");
    await heard("battle");
    await silent("theme");
    await fox.say("/do edge");
    await expect(fox.detail("Position")).toContainText(/^25\.0/);
    const streams: string[] = [];
    fox.page.on("request", (request) => request.resourceType() === "media" && streams.push(request.url()));
    await fox.holdUntil("w", () =>
      expect(fox.page.getByRole("region", { name: "Map" })).toContainText("Hex 1, 0"),
    );
    await heard("battle");
    expect(streams).toEqual([]);
    await fox.say("/do peace");
    await silent("battle");
    await silent("theme");
  });
});

test("land shows far past the view distance, and at night a lamp lights the ground", async ({
  host,
  join,
}) => {
  const settings = (hour: number) => `${COMMAND}
    [sky]
    hour = ${hour}
    day = "#0000ff"
    horizon = "#0000ff"
    [blocks.grass]
    colour = "#ff0000"
    [blocks.lamp]
    id = 100
    light = 12`;
  const game = gameFolder({
    "game.toml": settings(12),
    "scripts/main.luau": scriptOf({
      tower: `hex.set_block(at(0, 39, 0), "stone") player:teleport(at(0.5, 40, 0.5))`,
      tunnel: `for x = 0, 80 do for up = -20, -18 do for z = -1, 1 do hex.set_block(at(x, up, z), "air") end end end
        player:teleport(at(0.5, -20, 0.5))`,
      lamp: `hex.set_block(at(3, 0, 1), "lamp")`,
    }),
  });
  const fox = await join((await host({ game, world: { hex_radius: 256, rings: 3 } })).url, "Fox", SMALL);
  const red = (right = 0, down = 0) => colourAt(fox, right, down).then(([value]) => value);

  await test.step("from a tower there is ground 300 m off, under the game's sky", async () => {
    await fox.say("/do tower");
    await expect(fox.detail("Position")).toContainText(`0.5, ${GROUND + 40}.0, 0.5`);
    await fox.face([300, GROUND, 0.5]);
    await expect.poll(() => red(0, 10)).toBeGreaterThan(150);
    await expectHue(fox, "blue", 0, -46);
  });
  await test.step("a tunnel that runs out of view ends in the dark, not in land or sky", async () => {
    await fox.say("/do tunnel");
    await expect(fox.detail("Position")).toContainText(`0.5, ${GROUND - 20}.0, 0.5`);
    await fox.face([300, EYE - 20, 0.5]);
    await expect.poll(() => colourAt(fox).then((colour) => Math.max(...colour))).toBeLessThan(45);
  });
  await test.step("the ground is dim at midnight, but for near a lamp", async () => {
    await start(fox);
    await fox.face([3.5, GROUND, 0.5]);
    writeFiles(game, { "game.toml": settings(0) });
    await expect.poll(() => red(-20)).toBeLessThan(90);
    expect(await red(-20)).toBeGreaterThan(35);
    await fox.say("/do lamp");
    await expect.poll(() => red(-20)).toBeGreaterThan(160);
  });
});
