--!strict

local test = require("@hexshard-test")
local helpers = require("./helpers")

local settings = test.settings
local FIELD = { q = 1, r = 0 }

local function besiege(name: string, faction: string, hex: test.Hex, south: number): test.Player
	local soldier = helpers.soldier(name, faction, hex, south, { supplies = settings.capture_supplies })
	soldier:interact(helpers.put_up(soldier, "outpost"))
	return soldier
end

local function owner_of(hex: test.Hex): string?
	local mark = test.mark(hex)
	return mark and mark.owner
end

test.case("a supplied outpost takes its hex, and its builder is paid once through a crash", function()
	local ann = besiege("Ann", "red", FIELD, 0)
	test.wait(settings.capture_seconds / 2)
	test.equal(test.mark(FIELD), { contester = "red", progress = 50 })

	test.crash("after_commit", { hex = FIELD, commit = 5 })
	test.wait_until(function()
		return ann:credits() > 0
	end)
	test.wait(15)
	test.equal(owner_of(FIELD), "red")
	test.equal(ann:credits(), settings.capture_reward)
	test.equal(test.value("score").held.red, 2)
	test.equal(test.published("hex.captured"), { { war = 1, hex = FIELD, by = "red" } })
	ann:command("top")
	test.equal(ann:text("top"), "Hexes taken\n1. Ann: 1")
end)

test.case("a rival's supplied outpost stops a capture", function()
	besiege("Ann", "red", FIELD, 0)
	besiege("Bob", "blue", FIELD, 20)
	test.skip(3600)
	test.equal(owner_of(FIELD), nil)
	test.equal(test.total("supplies"), 0)
end)

test.case("a majority that is held wins the war, and the next begins with a clear map", function()
	test.world({ rings = 1 })
	local ann = besiege("Ann", "red", FIELD, 0)
	besiege("Bob", "red", { q = -1, r = 0 }, 0)
	besiege("Cat", "red", { q = 0, r = 1 }, 0)
	test.skip(settings.capture_seconds + settings.victory_seconds - 30)
	test.equal(test.world_value("war"), nil)

	test.wait(60)
	test.equal(test.world_value("war"), { number = 2, winner = "red" })
	test.equal(owner_of(FIELD), nil)
	test.equal(#test.things("outpost"), 0)
	test.equal(test.published("war.won"), { { war = 1, winner = "red" } })
	test.contains(ann:notices(), "War 1 was won by red")
end)
