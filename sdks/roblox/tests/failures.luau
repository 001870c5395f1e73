--!strict
-- Teleports, requests and servers that fail.

local Experience = require("./roblox/Experience")
local Stage = require("./Stage")

local expect = Stage.expect
local ARRIVAL_X = 2.5 - Stage.INRADIUS

local function rowOf(user: Stage.User): any
	return Stage.admin(`admin/players?search=User{user.id}`, nil).players[1]
end

for _, fault in { "teleport_throws", "init_fails", "never_leaves" } do
	Stage.story(`a teleport that fails ({fault}) gives the player back`, {}, function(experience)
		local user = Stage.player()
		local source, before = user.server, rowOf(user)
		Stage.gameOf(user).Hexshard.setState(user.player, "kept")
		experience.faults = { fault :: any }
		Stage.stepOver(user, 0)
		Stage.await("they are placed again", function()
			return #Stage.gameOf(user).told.arrivals == 2
		end)
		assert(user.server == source and not user.root.Anchored, "they are not free on the source")
		Stage.expectAt(user, Stage.INRADIUS - 1, 40, 0)
		expect(rowOf(user).server_id, before.server_id)
		expect(Stage.gameOf(user).Hexshard.visitor(user.player).state, "kept")

		Stage.pass(6)
		Stage.stepOver(user, 0)
		Stage.arrives(user, "1,0")
	end)
end

Stage.story("a player who is lost in transit comes back to where they crossed", {}, function(experience)
	local user = Stage.player()
	experience.faults = { "lost_in_transit" }
	Stage.stepOver(user, 0)
	Stage.pass(10)
	user = Stage.open(user.id)
	Stage.arrives(user, "1,0")
	Stage.expectAt(user, ARRIVAL_X, 40, 0)
end)

Stage.story("a reservation that fails is reported, and another is made", {}, function(experience)
	experience.faults = { "reserve_throws" }
	Stage.player()
	local entry = Stage.admin("admin/log", nil).entries[1]
	expect({ entry.action, entry.target }, { "start_failed", Stage.zoneId(0, 0) })
end)

Stage.story("a call whose reply is lost counts once", {}, function(experience)
	local user, stayer = Stage.player(), Stage.player()
	local traffic = (stayer.server :: Experience.Server).traffic
	for q, verb in { "claim", "register", "handoff" } do
		traffic.losesReplyTo = `"call":"{verb}"`
		Stage.stepOver(user, 0)
		Stage.arrives(user, `{q},0`)
		assert(not traffic.losesReplyTo, `no {verb} was called`)
		traffic = (user.server :: Experience.Server).traffic
	end
	expect(experience.reservations, 4)
	Stage.expectAt(user, ARRIVAL_X, 40, 0)
end)

Stage.story("a crossing waits while control is out of reach", {}, function()
	local user = Stage.player()
	local source = user.server :: Experience.Server
	source.traffic.isCut = true
	Stage.stepOver(user, 0)
	Stage.pass(30)
	assert(user.server == source and user.root.Anchored, "they moved on with the outcome unknown")
	source.traffic.isCut = false
	Stage.arrives(user, "1,0")
end)

for _, ending in { "drained", "fenced" } do
	Stage.story(`the players of a server that is {ending} move to a new one`, {}, function(experience)
		local first, second = Stage.player(), Stage.player()
		local old, id = first.server, rowOf(first).server_id
		Stage.stand(first, 10, 35, -20, 90)
		Stage.pass(6)
		if ending == "drained" then
			Stage.admin(`admin/servers/{id}/drain`, {})
		else
			Stage.admin("zones/servers/deregister", { server_id = id })
		end
		Stage.await("both play on a new server", function()
			return first.server ~= old
				and second.server ~= old
				and Stage.whereIs(first)
				and Stage.whereIs(second)
		end)
		assert(first.server == second.server, "they are on two servers")
		Stage.expectAt(first, 10, 35, -20)
		expect(experience.reservations, 2)
	end)
end

Stage.story("after a crash the same access code starts a server that fences the old", {}, function(experience)
	local user = Stage.player()
	Stage.stand(user, -5, 33, 8, 0)
	Stage.pass(6)
	local crashed = user.server :: Experience.Server
	crashed.isRunning = false
	user = Stage.open(user.id)
	Stage.arrives(user, "0,0")
	Stage.expectAt(user, -5, 33, 8)
	expect(experience.reservations, 1)
end)

Stage.story("a second login replaces the first", { free_travel = true }, function()
	local user = Stage.player()
	local twin = Stage.player()
	Stage.stepOver(twin, 0)
	Stage.arrives(twin, "1,0")
	local body = { platform = "roblox", user_id = `{user.id}`, zone_id = Stage.zoneId(1, 0) }
	local passage = Stage.admin("zones/servers/admit", body).passage
	Stage.admin(
		"zones/servers/redeem",
		{ server_id = passage.to.server_id, visit_token = passage.tickets[1].visit_token, attempt = "" }
	)
	Stage.pass(3)
	expect(user.kickedFor, "You have joined the game somewhere else.")
end)
