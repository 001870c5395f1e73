--!strict

local test = require("@hexshard-test")

local settings = test.settings

test.case("a recruit joins the smallest faction, for good", function()
	local ann, bob = test.player("Ann"), test.player("Bob")
	ann:command("enlist", "red")
	bob:command("enlist")
	test.equal({ ann:faction(), bob:faction() }, { "red", "blue" })
	test.equal(test.world_value("members/blue"), 1)
	test.refused(function()
		ann:command("enlist", "blue")
	end, "you fight for red already")
end)

test.case("/home takes a soldier home, but not with supplies", function()
	local ann = test.player("Ann", { faction = "red", items = { supplies = 1 } })
	test.refused(function()
		ann:command("home")
	end, "supplies travel by road")
	ann:command("crate")
	ann:command("home")
	test.equal(ann:hex(), { q = 3, r = -3 })
end)

test.case("supplies cost credits", function()
	local ann = test.player("Ann", { faction = "red", credits = settings.requisition_price })
	local bob = test.player("Bob", { faction = "red" })
	ann:command("requisition")
	bob:command("requisition")
	test.equal({ ann:credits(), ann:count("supplies") }, { 0, settings.carry_supplies })
	test.equal(bob:count("supplies"), 0)
	test.contains(bob:notices(), "which you do not have")
end)

for _, when in { "before_commit", "after_commit" } do
	for commit = 1, 2 do
		test.case(`a requisition is paid and filled once, through a crash {when} {commit}`, function()
			local ann = test.player("Ann", { faction = "red", credits = 100 })
			test.crash(when :: any, { commit = commit })
			ann:command("requisition")
			test.equal(ann:credits(), 100 - settings.requisition_price)
			test.equal(ann:count("supplies"), settings.carry_supplies)
		end)
	end
end

test.case("no gift takes a soldier past what they can carry", function()
	local ann = test.player("Ann", { items = { supplies = 5 } })
	local bob = test.player("Bob", { items = { supplies = 3 } })
	test.refused(function()
		ann:give(bob, "supplies", 3)
	end, "Bob can carry only 2 more")
	ann:give(bob, "supplies", 2)
	test.equal(bob:count("supplies"), 5)
end)

test.case("the war stays out of owned zones", function()
	test.owned_zone()
	local ann = test.player("Ann", { faction = "red", owner = true })
	test.refused(function()
		ann:command("factory")
	end, "not in owned zones")
end)
