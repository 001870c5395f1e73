--!strict
-- Trucks and crates.

local hexshard = require("@hexshard")
local capture = require("./capture")
local facilities = require("./facilities")
local soldiers = require("./soldiers")

local hex, settings = hexshard.hex, hexshard.settings
type Entity = hexshard.Entity

local hauling = {}

local WITHIN = 20
-- Supplies are packed first, so that the dead never take them home.
local GOODS = { "supplies", "ore" }

local function nearest(player: Entity, kind: string): Entity?
	local faction = soldiers.faction_of(player)
	for _, thing in hex.near(player:position(), WITHIN, kind) do
		if thing:faction() == faction then
			return thing
		end
	end
	return nil
end

local function truck_of(player: Entity): Entity
	return player:vehicle()
		or nearest(player, "truck")
		or hexshard.refuse(`no truck of yours is within {WITHIN} m`)
end

function hauling.build_truck(player: Entity)
	facilities.put_up(player, "truck")
end

function hauling.board(player: Entity, truck: Entity)
	soldiers.check_side(player, truck)
	player:board(truck)
end

-- From the player's own bag, and from the nearest factory.
function hauling.load(player: Entity)
	local truck = truck_of(player)
	local before = truck:count("supplies")
	for _, source in { player, nearest(player, "factory") } :: { Entity } do
		local room = settings.truck_room - truck:count("supplies")
		source:move("supplies", math.clamp(room, 0, source:count("supplies")), truck)
	end
	if truck:count("supplies") == before then
		hexshard.refuse("there are no supplies to load, or no room for them")
	end
end

function hauling.unload(player: Entity)
	local outpost = nearest(player, "outpost") or hexshard.refuse(`no outpost of yours is within {WITHIN} m`)
	capture.supply(truck_of(player), outpost)
end

local function pack(from: Entity, at: hexshard.Position)
	local crate, room = hex.spawn("crate", { x = at.x, y = at.y + 1, z = at.z }), settings.crate_room
	for _, item in GOODS do
		local count = math.min(from:count(item), room)
		from:move(item, count, crate)
		room -= count
	end
end

function hauling.drop_crate(player: Entity)
	player:take("planks", 1)
	pack(player, facilities.place_for(player, "crate", 2))
end

-- What the dead carried is left for anyone to take.
function hauling.spill(victim: Entity)
	if victim:count("ore") + victim:count("supplies") > 0 then
		pack(victim, victim:position())
	end
end

function hauling.open_crate(player: Entity, crate: Entity)
	crate:move("ore", crate:count("ore"), player)
	crate:move("supplies", math.min(crate:count("supplies"), soldiers.room_for_supplies(player)), player)
	if crate:count("supplies") == 0 then
		crate:despawn()
	end
end

return hauling
