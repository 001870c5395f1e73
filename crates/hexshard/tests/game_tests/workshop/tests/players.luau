--!strict

local test = require("@hexshard-test")

test.case("a player begins with what the test gives them", function()
	local ann = test.player("Ann", {
		credits = 7,
		items = { brick = 0, gem = 2 },
		faction = "blue",
		state = { level = 3 },
		properties = { rank = "major" },
		at = { x = 10, z = -20 },
	})
	test.equal(
		{ ann:credits(), ann:faction(), ann:get("level"), ann:property("rank") },
		{ 7, "blue", 3, "major" }
	)
	test.equal(ann:items(), { gem = 2 })
	test.equal(ann:position(), { x = 10, y = 32, z = -20 })
	test.equal(test.player("Bob", { hex = { q = 0, r = 2 } }):hex(), { q = 0, r = 2 })
end)

test.case("a player walks round a wall and over a border, and returns there at the next login", function()
	local ann = test.player("Ann", { at = { x = 200, z = 0 } })
	for y = 32, 34 do
		for z = -1, 1 do
			ann:build({ x = 203, y = y, z = z }, "brick")
		end
	end
	ann:walk_to({ x = 210, z = 0 })
	test.near(ann:position(), { x = 210, z = 0 }, 0.5)
	ann:cross({ q = 1, r = 0 })
	ann:log_out()
	test.equal(ann:is_online(), false)
	ann:log_in()
	test.equal(ann:hex(), { q = 1, r = 0 })
	test.equal(ann:events(), { { joined = "login" }, { joined = "crossing" }, { joined = "login" } })
end)

test.case("a shut border is a refusal", function()
	local ann = test.player("Ann", { state = { is_grounded = true } })
	test.refused(function()
		ann:cross({ q = 1, r = 0 })
	end, "you are grounded")
	test.equal(ann:hex(), { q = 0, r = 0 })
end)

test.case("blocks go from the bag into the world and back, and a door swings", function()
	local ann = test.player("Ann", { at = { x = 0, z = 0 }, items = { oak_door = 1 } })
	local cell = test.ground(2, 2)
	ann:build(cell, "oak_door")
	ann:open(cell)
	test.equal({ test.block(cell), ann:count("oak_door") }, { "oak_door", 0 })
	ann:dig(cell)
	test.equal({ test.block(cell), ann:count("oak_door") }, { "air", 1 })
	local far = test.refused(function()
		ann:build(test.ground(50, 0), "brick")
	end)
	test.equal(far.error, "too_far")
end)

test.case("items change hands by a gift, a command and a grant", function()
	local ann, bob = test.player("Ann"), test.player("Bob")
	ann:grant("gem", 5)
	ann:give(bob, "gem", 1)
	ann:command("tip", { to = bob, count = 2 })
	test.equal({ ann:count("gem"), bob:count("gem"), test.total("gem") }, { 2, 3, 5 })
	ann:send("forge", "Sting")
	ann:give_unique(bob, ann:uniques()[1].id)
	test.equal(bob:uniques("sword")[1].data, { name = "Sting" })
end)

test.case("a line is heard nearby, and a whisper anywhere", function()
	local ann, bob = test.player("Ann"), test.player("Bob")
	local cat = test.player("Cat", { hex = { q = -2, r = 0 } })
	ann:say("hello")
	ann:whisper(cat, "psst")
	test.equal(bob:chat(), { { from = "Ann", text = "hello", channel = "aloud" } })
	test.equal(cat:chat(), { { from = "Ann", text = "psst", channel = "whisper" } })
	test.equal({ ann:sees(bob), ann:sees(cat) }, { true, false })
	bob:forget()
	test.equal(bob:chat(), {})
end)

test.case("a window is read, answered, emptied and closed", function()
	local ann = test.player("Ann")
	ann:send("chest")
	local chest = test.thing("chest")
	ann:interact(chest)
	test.equal(ann:text("chest"), "A chest\nInside\nRename")
	ann:press("chest", "rename")
	test.equal(chest:label(), "Mine")
	ann:press("chest", "rename", { label = "Ours" })
	test.equal(chest:label(), "Ours")
	ann:move_items("chest", 1, "gem", 2)
	test.equal({ chest:count("gem"), ann:count("gem") }, { 3, 2 })
	ann:close("chest")
	test.equal(ann:shown("chest"), nil)
	test.refused(function()
		ann:press("chest", "rename")
	end, "not_offered")
end)

test.case("a weapon and a fist do harm", function()
	local ann = test.player("Ann", { at = { x = 0, z = 0 }, items = { musket = 1, ball = 3 } })
	local bob = test.player("Bob", { at = { x = 20, z = 9 } })
	ann:use("musket", { at = bob })
	ann:use("musket", { at = bob })
	test.equal({ bob:health(), ann:count("ball") }, { 40, 1 })
	bob:teleport({ x = 0, z = 2 })
	bob:strike(ann)
	test.equal(ann:health(), 80)
end)
