--!strict
-- `/lane NAME` builds a lane along +x and puts the player at its start, which is at x = 0.5.

local hexshard = require("@hexshard")
local hex, on = hexshard.hex, hexshard.on

local GROUND = 32
local LANE_WIDTH = 6

-- The middle of the lane that is being built.
local middle = 0

local function at(x: number, up: number): hexshard.Position
	return { x = x + 0.5, y = GROUND + up, z = middle + 0.5 }
end

--- Three cells wide, from `x1` to `x2` and from `up1` to `up2` above the ground.
local function fill(block: string, x1: number, x2: number, up1: number, up2: number, upper: boolean?)
	for x = x1, x2 do
		for y = GROUND + up1, GROUND + up2 do
			for z = middle - 1, middle + 1 do
				hex.set_block({ x = x, y = y, z = z }, block, { upper = upper })
			end
		end
	end
end

type Lane = { number: number, build: (player: hexshard.Entity) -> () }
local lanes: { [string]: Lane } = {}
local count = 0

local function lane(name: string, build: (player: hexshard.Entity) -> ())
	count += 1
	lanes[name] = { number = count, build = build }
end

lane("stroll", function(player)
	player:set_movement({ walk = 1.2, run = 1.7 })
end)

-- Neither the jump nor the gravity alone clears four blocks.
lane("leap", function(player)
	player:set_movement({ jump = 10.8, gravity = 12 })
	fill("stone", 1, 2, 0, 3)
	fill("stone", 3, 3, 0, 9)
end)

lane("tunnel", function()
	fill("ledge", 1, 2, 1, 1, true)
	fill("stone", 3, 3, 0, 2)
end)

lane("pool", function()
	fill("water", -1, 2, -3, -1)
	fill("stone", 5, 5, 0, 2)
end)

lane("ladder", function()
	fill("ladder", 1, 1, 0, 4)
	fill("stone", 2, 2, 0, 4)
	fill("stone", 1, 2, 5, 5)
end)

-- Behind is a slab. Ahead are stairs, under a slab that leaves room for their lower step alone.
lane("steps", function()
	fill("ledge", -1, -1, 0, 0)
	fill("stone", -2, -2, 0, 2)
	fill("step", 1, 1, 0, 0)
	fill("stone", 2, 2, 0, 0)
	fill("step", 3, 3, 1, 1)
	fill("ledge", 3, 3, 3, 3, true)
end)

lane("crate", function()
	hex.spawn("crate", at(3, 0))
	fill("stone", 4, 4, 0, 3)
end)

for _, kind in { "horse", "cart" } do
	lane(kind, function()
		hex.spawn(kind, at(3, 0))
	end)
end

lane("dummy", function()
	hex.spawn("dummy", at(4, 0))
end)

lane("door", function()
	fill("stone", 2, 2, 2, 2)
	fill("door", 2, 2, 0, 1)
	fill("ore", 4, 5, 0, 2)
end)

function on.message(player, name, data)
	if name == "rise" then
		player:respawn()
	elseif data == "gust" then
		player:push({ x = 0, y = 6, z = 8 })
	elseif data == "heirloom" then
		player:give("sword", 1, { name = "<b>Thorn</b>" })
	elseif data == "doom" then
		player:hurt(1000)
	else
		local chosen = lanes[data] or hexshard.refuse("there is no such lane")
		middle = (chosen.number - count // 2) * LANE_WIDTH
		player:set_movement({})
		player:teleport(at(0, 0))
		chosen.build(player)
		player:notice(`at the {data}`)
	end
end

function on.interact(player, thing)
	player:board(thing)
end

function on.use(player, item, action)
	if action == "secondary" then
		player:notice(`the other use of the {item}`)
	end
end

return nil
