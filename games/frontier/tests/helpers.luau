--!strict
-- What Frontier's tests share.

local test = require("@hexshard-test")

local helpers = {}

-- A soldier who stands this many metres from the middle of a hex, and faces east.
function helpers.soldier(
	name: string,
	faction: string,
	hex: test.Hex,
	south: number,
	items: test.Items?
): test.Player
	local centre = test.centre(hex)
	return test.player(
		name,
		{ faction = faction, items = items, at = { x = centre.x, z = centre.z + south } }
	)
end

-- Has the player build a thing by its command, and gives it.
function helpers.put_up(player: test.Player, kind: string): test.Thing
	player:command(kind)
	for _, thing in test.things(kind, player:hex()) do
		if thing:owner() == player then
			return thing
		end
	end
	error(`{player:name()} owns no {kind}`)
end

return helpers
