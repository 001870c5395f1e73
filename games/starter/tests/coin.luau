--!strict
-- `hexshard test` runs each case in a world of its own. Add `--seeds 20` to have random players try the game too.

local test = require("@hexshard-test")

test.case("a player picks up the coin, and another comes", function()
	local ann = test.player("Ann")
	test.contains(ann:notices(), "Welcome, Ann")

	local coin = test.thing("coin", ann:hex())
	ann:walk_to(coin)
	ann:interact(coin)
	test.equal(ann:property("coins"), 1)
	test.equal(coin:exists(), false)

	test.wait(3)
	test.equal(#test.things("coin", ann:hex()), 1)
end)

test.invariant("a hex has one coin at most", function()
	for _, coin in test.things("coin") do
		test.equal(#test.things("coin", coin:hex()), 1)
	end
end)
