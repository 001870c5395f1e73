--!strict

local test = require("@hexshard-test")

test.case("a portal and a reset are recorded, and a portal can be made to fail", function()
	local ann = test.player("Ann")
	ann:send("depart")
	ann:send("reset")
	test.equal(test.portals(), { { player = ann, world = "War", at = { x = 1, y = 40, z = 2 } } })
	test.equal(test.resets(), { { "blocks" } })
	test.equal(ann:notices(), {})
	test.fail_portals("zone_full")
	ann:send("depart")
	test.equal(ann:notices(), { "travel: zone_full" })
end)
