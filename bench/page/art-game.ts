/** A game with over 50 MB of art, all of which is in use where a player arrives. */

import { randomBytes } from "node:crypto";
import { type GameFiles, png, wav } from "../../testing/art.ts";
import { characterGlb, swordGlb } from "../../testing/glb.ts";

const [BLOCKS, ITEMS, KINDS, SOUNDS] = [48, 10, 6, 24];

const times = (count: number) => Array.from({ length: count }, (_, n) => n);

/** Grain keeps a picture from compressing, as a photograph's detail does, and makes each one differ. */
function picture(width: number, height = width): Buffer {
  const [grain, tint] = [randomBytes(width * height * 3), randomBytes(3)];
  return png(width, height, (x, y) => {
    const channel = (n: number) => (tint[n] >> 1) + (grain[(y * width + x) * 3 + n] >> 2);
    return [channel(0), channel(1), channel(2)];
  });
}

const MANIFEST = [
  'name = "Gallery"',
  '[theme]\nlogo = "logo"\nbackdrop = "backdrop"',
  '[player]\nmodel = "player.glb"',
  '[audio]\nmusic = ["music"]',
  "[starting_items]",
  ...times(ITEMS).map((n) => `item_${n} = 1`),
  ...times(ITEMS).map((n) => `[items.item_${n}]\nid = ${200 + n}\nicon = "icon_${n}"\nmodel = "sword.glb"`),
  ...times(BLOCKS).map((n) => `[blocks.block_${n}]\nid = ${100 + n}\ntexture = "block_${n}"`),
  ...times(KINDS).map(
    (n) => `[kinds.kind_${n}]\nid = ${1 + n}\nsize = [0.6, 1.8, 0.6]\nmodel = "kind_${n}.glb"`,
  ),
].join("\n");

/** The first player finds a wall of every block and a row of every kind. Each one hears every sound. */
const SCRIPT = `
local hexshard = require("@hexshard")
local hex, on = hexshard.hex, hexshard.on

function on.join(player)
  local here = player:position()
  for n = 0, ${SOUNDS - 1} do
    player:sound("sound_" .. n)
  end
  if #hex.entities("kind_0") > 0 then return end
  for n = 0, ${KINDS - 1} do
    hex.spawn("kind_" .. n, hex.ground(here.x + 5, here.z - 3 + n))
  end
  for n = 0, ${BLOCKS - 1} do
    hex.set_block({ x = here.x + 8, y = here.y + n // 12, z = here.z - 6 + n % 12 }, "block_" .. n)
  end
end
`;

export function artGame(): GameFiles {
  return Object.fromEntries([
    ["game.toml", MANIFEST],
    ["scripts/main.luau", SCRIPT],
    // The title screen loads these two at once. They weigh what a logo and a full-screen JPEG do.
    ["images/logo.png", picture(256, 128)],
    ["images/backdrop.png", picture(640, 360)],
    ["models/player.glb", characterGlb({ texture: picture(1024) })],
    ["models/sword.glb", swordGlb({ texture: picture(512) })],
    ["sounds/music.wav", wav({ hertz: 220, seconds: 60, rate: 48_000 })],
    ...times(BLOCKS).map((n) => [`images/block_${n}.png`, picture(384)]),
    ...times(ITEMS).map((n) => [`images/icon_${n}.png`, picture(256)]),
    ...times(KINDS).map((n) => [`models/kind_${n}.glb`, characterGlb({ texture: picture(1024) })]),
    ...times(SOUNDS).map((n) => [
      `sounds/sound_${n}.wav`,
      wav({ hertz: 300 + n * 20, seconds: 2, rate: 48_000 }),
    ]),
  ]);
}
