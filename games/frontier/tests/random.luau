--!strict
-- For `hexshard test --seeds N`.

local test = require("@hexshard-test")

local settings = test.settings

-- Ore is only ever dug, so no script may make any.
test.source("supplies", { hook = "timer", costs = { ore = 1 } })
test.source("supplies", { costs = { credits = settings.requisition_price / settings.carry_supplies } })
test.source("credits", { script = "capture", most = settings.capture_reward })

test.setup("two squads with ore, beside a border", function()
	for place, name in { "Ann", "Bob", "Cat", "Dan", "Eve", "Fay" } do
		local faction = if place % 2 == 0 then "red" else "blue"
		test.player(
			name,
			{ faction = faction, credits = 20, items = { ore = 30 }, at = { x = 236, z = 6 * place } }
		)
	end
end)

test.action("work at a factory", function(player)
	for _, factory in test.things("factory", player:hex()) do
		if factory:faction() == player:faction() then
			player:walk_to(factory)
			player:interact(factory)
			return
		end
	end
end)

test.invariant("nobody carries more supplies than a soldier can", function()
	for _, player in test.players() do
		assert(player:count("supplies") <= settings.carry_supplies, `{player} has {player:count("supplies")}`)
	end
end)

test.invariant("nothing holds more than its room", function()
	for _, thing in test.things() do
		local load = thing:count("ore") + thing:count("supplies")
		assert(load <= settings[`{thing:kind()}_room`], `{thing} holds {load}`)
	end
end)
