--!strict
-- Frontier's hooks. Each passes on to the script of its subject.

local hexshard = require("@hexshard")
local capture = require("./capture")
local council = require("./council")
local facilities = require("./facilities")
local hauling = require("./hauling")
local honours = require("./honours")
local map = require("./map")
local soldiers = require("./soldiers")

local hex, on = hexshard.hex, hexshard.on
type Entity = hexshard.Entity

local commands: { [string]: (Entity, any) -> () } = {
	enlist = soldiers.enlist,
	home = soldiers.go_home,
	requisition = soldiers.requisition,
	factory = facilities.build_factory,
	outpost = capture.build_outpost,
	truck = hauling.build_truck,
	load = hauling.load,
	unload = hauling.unload,
	crate = hauling.drop_crate,
	top = honours.ask_top,
}

local uses: { [string]: (Entity, Entity) -> () } = {
	crate = hauling.open_crate,
	truck = hauling.board,
	factory = facilities.use_factory,
	outpost = capture.use_outpost,
}

local timers: { [string]: (any) -> () } = {
	produce = facilities.produce,
	contest = capture.contest,
	victory = council.declare_victory,
	sweep = council.sweep,
}

function on.wake()
	if hex.here() then
		council.convene()
		capture.follow_war()
	end
end

function on.world_changed(name: string)
	if name == "war" then
		capture.follow_war()
	end
end

function on.message(player: Entity, name: string, data: any)
	local command = commands[name] or hexshard.refuse("Frontier has no such command")
	if not hex.here() then
		hexshard.refuse("the war is fought in the world, and not in owned zones")
	elseif player:health() == 0 then
		hexshard.refuse("wait until you have respawned")
	end
	command(player, data)
end

function on.interact(player: Entity, entity: Entity)
	local use = uses[entity:kind()]
	if use then
		use(player, entity)
	end
end

function on.timer(name: string, data: any)
	timers[name](data)
end

function on.spawn_point(player: Entity): hexshard.Position?
	local home = hex.here() and map.home_of(player:faction())
	return if home then hex.spawn_point(home) else nil
end

function on.death(victim: Entity)
	if hex.here() then
		hauling.spill(victim)
	end
	if victim:kind() ~= "player" then
		victim:despawn()
	end
end

-- A truck is let into a full hex first.
function on.crossing(player: Entity): number?
	return if player:vehicle() then 1 else 0
end

function on.result(result: hexshard.Result)
	if result.key == "top" and result.player then
		honours.show_top(result.player, result)
	else
		soldiers.receive(result)
	end
end

on.build = facilities.guard
on.remove = facilities.guard
on.give = soldiers.check_gift
on.travel = soldiers.check_travel
on.shipment = council.hear
