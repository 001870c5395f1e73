/** A game that asks as much of the HUD as one can: more items than slots, bound commands, and parts at every anchor. */

import { gameFolder, png } from "../../../testing/art.ts";

const GEMS = Array.from({ length: 9 }, (_, n) => `gem${n + 1}`);

export const MANIFEST = `
name = "Bazaar"
carry_limit = 50

[starting_items]
rifle = 1
crate = 9
bullet = 20
coin = 30

[movement]
crouch = 2

[blocks.crate]
id = 100
label = "Wooden crate"
texture = "crate.png"

[items.rifle]
id = 200
weapon = "hitscan"
damage = 1
magazine = 3
ammo = "bullet"

[items.bullet]
id = 201
colour = "#e0b040"

[items.coin]
id = 202
label = "Gold coin"
description = "Worth <b>one</b> loaf."
icon = "coin.png"
weight = 0.5

[items.sword]
id = 203
weapon = "melee"

${GEMS.map((gem, n) => `[items.${gem}]\nid = ${210 + n}\ncolour = "#${n}060c0"`).join("\n")}

[items.relic]
id = 300
icon = "relic.png"

[kinds.truck]
id = 1
size = [3, 2.5, 1.8]
colour = "#b04838"
health = 400
cargo = 50
mass = 500
speed = 8
seats = [[0, 2.5, 0]]
action = "Get in"

[commands.wave]
label = "Wave"
key = "V"
mouse = "middle"
touch = true
icon = "coin.png"

[commands.loot]
label = "Find loot"
touch = true

[commands.crowd]
label = "Crowd the screen"
touch = true
`;

const SCRIPT = `
local hexshard = require("@hexshard")
local hex, on = hexshard.hex, hexshard.on

local ANCHORS = { "top_left", "top", "top_right", "left", "centre", "right", "bottom_left", "bottom", "bottom_right" }

function on.message(player, name)
	if name == "wave" then
		player:notice("You wave.")
	elseif name == "loot" then
		player:give("sword", 1, { name = "Thorn" })
		player:give("sword", 1, { name = "Sting" })
		for _, item in { ${GEMS.map((gem) => `"${gem}"`).join(", ")}, "relic" } do
			player:give(item, 2)
		end
	elseif name == "crowd" then
		player:teleport(hex.ground(23, 0))
		hex.spawn("truck", hex.ground(23, 4)):give("coin", 3)
		for _, anchor in ANCHORS do
			local button = { type = "button", text = "Press " .. anchor, action = anchor }
			player:show(anchor, { type = "hud", anchor = anchor, children = { "The game's own part", button } })
		end
		for line = 1, 12 do
			player:notice("A long line of news, which has to wrap on any phone: number " .. line)
		end
	end
end

function on.ui(player, _, action)
	player:notice("Pressed " .. action)
end

function on.interact(player, truck)
	player:board(truck)
end

function on.rescue(player)
	if player:count("sword") == 0 then
		hexshard.refuse("Only knights are rescued")
	end
	return hex.ground(-12, 7)
end

return nil
`;

const disc = (red: number, green: number, blue: number) =>
  png(16, 16, (x, y) => [red, green, blue, Math.hypot(x - 7.5, y - 7.5) < 7 ? 255 : 0]);

/** A new folder, for `--game`. */
export function bazaar(): string {
  return gameFolder({
    "game.toml": MANIFEST,
    "scripts/main.luau": SCRIPT,
    "images/crate.png": png(16, 16, (x, y) => (x % 15 && y % 15 && x !== y ? [196, 154, 94] : [107, 74, 43])),
    "images/coin.png": disc(240, 190, 50),
    "images/relic.png": disc(190, 80, 220),
  });
}
