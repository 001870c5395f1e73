--!strict
-- Ten soldiers spend an hour round the corner of three hexes. They run about, cross borders, build, dig, talk and trade.

local test = require("@hexshard-test")

local PLAYERS, SECONDS = 10, 3600
local HEXES = { { q = 0, r = 0 }, { q = 1, r = 0 }, { q = 0, r = 1 } }

-- Within 15 m or so of the corner, on that hex's side.
local function spot_in(hex: test.Hex): test.Position
	local x, z = 0, 0
	for _, each in HEXES do
		local centre = test.centre(each)
		local share = 0.31 + (if each == hex then 0.07 else 0)
		x, z = x + centre.x * share, z + centre.z * share
	end
	return test.ground(x + math.random(-8, 8), z + math.random(-8, 8))
end

test.case("a game hour", function()
	test.world({ terrain = "game" })
	local players: { test.Player } = {}
	for place = 1, PLAYERS do
		local faction = if place % 2 == 0 then "red" else "blue"
		players[place] = test.player(
			`Soldier {place}`,
			{ faction = faction, items = { ore = 500 }, at = spot_in(HEXES[place % 3 + 1]) }
		)
	end
	local accepted, crossings = 0, 0
	local function all(act: (test.Player) -> ())
		for _, reply in
			test.together(function()
				for _, player in players do
					act(player)
				end
			end)
		do
			accepted += if reply.ok then 1 else 0
		end
	end
	local function beside(player: test.Player): test.Position
		local at = player:position()
		return test.ground(at.x - 2, at.z)
	end
	for place = 1, 3 do
		pcall(players[place].command, players[place], "factory")
	end

	local began = test.now()
	while test.now() < began + SECONDS do
		local was: { [test.Player]: any } = {}
		-- One who is stuck in a wood gives up, and the others go on.
		pcall(test.together, function()
			for _, player in players do
				was[player] = player:hex()
				player:walk_to(spot_in(HEXES[math.random(3)]))
			end
		end)
		for _, player in players do
			local hex: any = player:hex()
			crossings += if hex.q ~= was[player].q or hex.r ~= was[player].r then 1 else 0
		end
		all(function(player)
			player:build(beside(player), "brick")
			player:say("On my way")
			player:give(players[math.random(PLAYERS)], "planks", 1)
			for _, factory in test.things("factory", player:hex()) do
				player:interact(factory)
			end
		end)
		all(function(player)
			local free = beside(player)
			player:dig({ x = free.x, y = free.y - 1, z = free.z })
		end)
	end
	print("figures", test.now() - began, accepted, crossings)
end)
