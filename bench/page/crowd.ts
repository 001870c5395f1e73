/**
 * Looks at a running crowd of bots that wear an animated model, and prints as JSON what a frame takes to draw.
 * Run it with `npx tsx bench/page/crowd.ts`. `MODEL` names a `.glb` or `.gltf` file in place of the
 * tests' character, `PLAYERS` another number than 500, and `SCREENSHOT` a PNG file to write.
 */

import { spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { chromium, type Page } from "@playwright/test";
import { gameFolder } from "../../testing/art.ts";
import { BINARY, Cluster } from "../../testing/cluster.ts";
import { characterGlb } from "../../testing/glb.ts";
import { launchOptions } from "../../web/tests/chromium.ts";

const PLAYERS = Number(process.env.PLAYERS ?? 500);
const FRAMES = 10;
const TIMEOUT_MS = 150_000;
/** The bots stay within 20 m of the spawn point, so from here all are in view. */
const WATCHER_M = 30;
/** From here the nearest are drawn in full detail. */
const AMONG_M = 14;

interface Frame {
  calls: number;
  triangles: number;
  /** Those that draw the land's shadows or the distant land again, which only some frames do. */
  offScreenCalls: number;
  /** Of models alone. */
  modelCalls: number;
  modelTriangles: number;
  /** From the frame's start to its first draw call: posing everyone, and all else that the page does. */
  scriptMs: number;
  /** A player counts once for each surface of their model. */
  modelInstances: number;
}

declare const drawnFrames: Frame[];

/** Text, since the TypeScript loader would put calls to its own helpers into a function. */
const COUNT_DRAWS = `{
  const gl = WebGL2RenderingContext.prototype;
  const { bindFramebuffer, useProgram } = gl;
  const isModel = new WeakMap();
  let frame, began, program, isOffScreen;
  window.drawnFrames = [];
  gl.bindFramebuffer = function (target, buffer) {
    isOffScreen = buffer !== null;
    bindFramebuffer.call(this, target, buffer);
  };
  gl.useProgram = function (used) {
    if (!isModel.has(used)) isModel.set(used, this.getUniformLocation(used, "bakedPoses") !== null);
    useProgram.call(this, (program = used));
  };
  for (const [name, countAt, instancesAt] of [
    ["drawArrays", 2], ["drawElements", 1], ["drawRangeElements", 3],
    ["drawArraysInstanced", 2, 3], ["drawElementsInstanced", 1, 4],
  ]) {
    const draw = gl[name];
    gl[name] = function (...values) {
      const instances = values[instancesAt] ?? 1;
      const triangles = (values[countAt] / 3) * instances;
      if (frame) {
        if (frame.calls++ === 0) frame.scriptMs = performance.now() - began;
        if (isOffScreen) frame.offScreenCalls++;
        frame.triangles += triangles;
        if (isModel.get(program)) {
          frame.modelCalls++;
          frame.modelTriangles += triangles;
          frame.modelInstances += instances;
        }
      }
      draw.apply(this, values);
    };
  }
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request((now) => {
    frame = { calls: 0, offScreenCalls: 0, triangles: 0, modelCalls: 0, modelTriangles: 0, modelInstances: 0, scriptMs: 0 };
    began = performance.now();
    callback(now);
    if (frame.calls > 0) drawnFrames.push(frame);
    frame = undefined;
  });
}`;

function game(model: string | undefined): string {
  const folder = gameFolder({
    "game.toml": `name = "Crowd"\n[commands.approach]\n[player]\nmodel = ${JSON.stringify(basename(model ?? "hero.glb"))}\n`,
    "scripts/main.luau": `
      local hexshard = require("@hexshard")
      local function westOfSpawn(metres)
        local at = hexshard.hex.spawn_point()
        return { x = at.x - metres, y = at.y, z = at.z }
      end
      function hexshard.on.spawn_point(player)
        return westOfSpawn(if player:name() == "Watcher" then ${WATCHER_M} else 0)
      end
      function hexshard.on.message(player)
        player:teleport(westOfSpawn(${AMONG_M}))
        player:notice("among them")
      end
      return nil`,
    ...(model === undefined && { "models/hero.glb": characterGlb() }),
  });
  // With whatever lies beside it, since it may name other files.
  const filter = (path: string) => path === model || !/\.(glb|gltf|ogg|mp3|wav)$/.test(path);
  if (model) cpSync(dirname(model), join(folder, "models"), { recursive: true, filter });
  return folder;
}

async function measure(page: Page, url: string) {
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.addInitScript(COUNT_DRAWS);
  // A lower setting would not see to the far side of the crowd.
  await page.addInitScript(`localStorage.setItem("hexshard:preferences", "graphics=high")`);
  await page.goto(url);
  await page.getByLabel("Your name").fill("Watcher");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  const allInView = await record(page, PLAYERS);
  await page.keyboard.press("Enter");
  await page.getByLabel("Message").fill("/approach");
  await page.keyboard.press("Enter");
  await page.getByRole("log").getByText("among them").waitFor({ state: "attached" });
  const among = await record(page, 1);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  return { players: PLAYERS, all_in_view: allInView, among_them: among };
}

/** Sums up the next frames that draw at least so many instances. */
async function record(page: Page, instances: number) {
  await page.evaluate(() => void (drawnFrames.length = 0));
  const framesWith = ([least, count]: number[]) => {
    const full = drawnFrames.filter(({ modelInstances }) => modelInstances >= least);
    return full.length >= count ? full : undefined;
  };
  const found = await page
    .waitForFunction(framesWith, [instances, FRAMES], { polling: 500 })
    .catch(async (cause: unknown) => {
      const last = JSON.stringify(await page.evaluate(() => drawnFrames.at(-1)));
      throw new Error(`too few frames drew ${instances} models. The last was ${last}`, { cause });
    });
  const frames = (await found.jsonValue()) ?? [];
  const sorted = (name: keyof Frame) =>
    frames.map((frame) => Math.round(frame[name] * 10) / 10).sort((a, b) => a - b);
  return {
    fewest_model_instances: sorted("modelInstances")[0],
    most_draw_calls: {
      all: sorted("calls").at(-1),
      models: sorted("modelCalls").at(-1),
      off_screen: sorted("offScreenCalls").at(-1),
    },
    median_draw_calls: sorted("calls")[frames.length >> 1],
    most_triangles: { all: sorted("triangles").at(-1), models: sorted("modelTriangles").at(-1) },
    median_script_ms: sorted("scriptMs")[frames.length >> 1],
  };
}

const cluster = await Cluster.serve({ args: ["--game", game(process.env.MODEL)] });
const browser = await chromium.launch(launchOptions);
const world = await cluster.flatWorld({ hex_radius: 256, max_players: PLAYERS * 2 });
const flags = `--pattern crowd --count ${PLAYERS} --seconds 600 --world ${world} --url ${cluster.url}`;
const bots = spawn(BINARY, ["bots", ...flags.split(" ")], { stdio: "ignore" });
try {
  const page = await browser.newPage({ viewport: { width: 800, height: 450 } });
  console.log(JSON.stringify(await measure(page, `${cluster.url}/?world=${world}`), null, 2));
} finally {
  bots.kill("SIGKILL");
  await browser.close();
  await cluster.stop();
}
