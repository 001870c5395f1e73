/** A game with a stage in front of Fox, on which Owl and things show off models, and a way to watch it. */

import { Client, type Session } from "@hexshard/sdk";
import { expect } from "@playwright/test";
import { gameFolder, png } from "../../../testing/art.ts";
import { characterGlb, swordGlb } from "../../../testing/glb.ts";
import type { Site } from "./harness.ts";
import type { Player } from "./player.ts";

export const WHITE = png(2, 2, () => [255, 255, 255]);
/** The test models' colours, as hues that the land and the sky do not have. */
export const HUES = { shirt: 300, face: 56, dagger: 180, blade: 23, violet: 268 };
export const VIOLET = 0x7010e0;
/** Whatever is on show stands this far in front of Fox. */
const STAGE_M = 4;
const EYE_M = 1.62;
const HALF_FOV = 35;

const MANIFEST = `
name = "Theatre"
[starting_items]
sword = 1
wand = 1
[player]
model = "hero.glb"
[models.stooper]
file = "hero.glb"
clips = { walk = "Bow" }
[kinds.keeper]
id = 1
size = [0.6, 3, 0.6]
model = "keeper.glb"
[items.sword]
id = 200
weapon = "melee"
model = "sword.glb"
[items.wand]
id = 201
weapon = "melee"
icon = "wand.png"
`;

const SCRIPT = `
local hexshard = require("@hexshard")
local hex, on = hexshard.hex, hexshard.on
local STAGE = { x = 0.5 + ${STAGE_M}, y = 32, z = 0.5 }

function on.spawn_point(player)
	return if player:name() == "Fox" then { x = 0.5, y = 32, z = 0.5 } else STAGE
end

function on.message(player, name, data)
	local subject = hex.entities("keeper")[1] or player
	if name == "keeper" then
		player:teleport({ x = -20, y = 32, z = 0 })
		hex.spawn("keeper", STAGE)
	elseif name == "model" then
		subject:set_model(data)
	elseif name == "label" then
		subject:set_label(data)
	elseif name == "loop" then
		subject:animate(data, { loop = true })
	elseif name == "play" then
		subject:animate(data)
	end
end

return nil
`;

export function theatre(): string {
  return gameFolder({
    "game.toml": MANIFEST,
    "scripts/main.luau": SCRIPT,
    "images/wand.png": png(8, 8, (x, y) => [0x70, 0x10, 0xe0, Math.abs(x + y - 7) < 2 ? 255 : 0]),
    "models/hero.glb": characterGlb({ texture: WHITE }),
    "models/keeper.glb": characterGlb({ skinned: false, colour: 0xffffff, texture: "cloth.png" }),
    "models/cloth.png": png(2, 2, () => [0xd0, 0x20, 0xd0]),
    "models/spare.glb": characterGlb({ clips: [] }),
    // Only the one pixel that its transform picks makes the blade orange.
    "models/sword.glb": swordGlb({
      colour: 0xffffff,
      texture: png(2, 1, (x) => (x === 1 ? [0xff, 0x60, 0] : [0, 0, 0])),
      textureTransform: { offset: [0.75, 0], scale: [0, 1] },
    }),
  });
}

export async function joinOwl({ cluster, world }: Site): Promise<Session> {
  const client = new Client(cluster.url);
  await client.guest("Owl");
  const owl = await client.join({ world, viewDistance: 16 });
  owl.controls.yaw = Math.PI;
  return owl;
}

interface Patch {
  pixels: number;
  /** In metres above the stage. */
  top: number;
  bottom: number;
}

/** What the next frame has of one hue. */
async function look(fox: Player, hue: number): Promise<Patch> {
  const { pixels, rows } = await fox.page
    .locator("#view")
    .evaluate(async (view: HTMLCanvasElement, wanted) => {
      const { width, height } = view;
      const painter = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
      let data: Uint8ClampedArray;
      // The canvas is black but in a frame in which the game has drawn. The timer queues this behind the game.
      do {
        await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve)));
        painter.clearRect(0, 0, width, height);
        painter.drawImage(view, 0, 0, width, height);
        ({ data } = painter.getImageData(0, 0, width, height));
      } while (data[2] === 0);
      const found: number[] = [];
      for (let n = 0; n < width * height; n++) {
        const [r, g, b] = [data[n * 4], data[n * 4 + 1], data[n * 4 + 2]];
        const angle = (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI;
        const isVivid = Math.max(r, g, b) > 140 && Math.min(r, g, b) < Math.max(r, g, b) / 4;
        if (isVivid && Math.abs(((angle - wanted + 540) % 360) - 180) < 12)
          found.push(Math.floor(n / width) / height);
      }
      return { pixels: found.length, rows: [found[0], found[found.length - 1]] };
    }, hue);
  const [, tilt] = await fox.read("Facing");
  const radians = (degrees: number) => (degrees * Math.PI) / 180;
  const [top, bottom] = rows.map(
    (row) =>
      EYE_M + STAGE_M * Math.tan(radians(tilt) + Math.atan((1 - 2 * row) * Math.tan(radians(HALF_FOV)))),
  );
  return { pixels, top, bottom };
}

export function watch(fox: Player) {
  const until = (measure: () => Promise<number>) => expect.poll(measure, { intervals: [50] });
  const poll = (hue: number, what: keyof Patch) => until(async () => (await look(fox, hue))[what]);
  return {
    poll,
    sees: (hue: number) => poll(hue, "pixels").toBeGreaterThan(10),
    misses: (hue: number) => poll(hue, "pixels").toBe(0),
    /** A standing character's shirt is from 40% to 80% of its height. */
    stands: (height: number) =>
      until(async () => {
        const { top, bottom } = await look(fox, HUES.shirt);
        return Math.abs(top / height - 0.8) + Math.abs(bottom / height - 0.4);
      }).toBeLessThan(0.1),
  };
}
