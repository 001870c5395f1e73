--!strict
-- Putting things up, guarding the ground around them, and making supplies.

local hexshard = require("@hexshard")
local map = require("./map")
local soldiers = require("./soldiers")

local hex, settings = hexshard.hex, hexshard.settings
type Entity = hexshard.Entity

local facilities = {}

local AHEAD = 5
local APART = 4
local GUARDED = 8

-- On the ground in front of the player, at about their level.
function facilities.place_for(player: Entity, kind: string, distance: number): hexshard.Position
	local at, yaw = player:position(), player:yaw()
	local ahead = { x = at.x + math.cos(yaw) * distance, y = at.y, z = at.z + math.sin(yaw) * distance }
	return hex.find_place(ahead, kind, yaw)
		or hexshard.refuse(`there is no room for the {kind} in front of you`)
end

-- Pays for a thing in planks or wood, and puts it down in front of the player.
function facilities.put_up(player: Entity, kind: string): Entity
	local faction, at = soldiers.faction_of(player), facilities.place_for(player, kind, AHEAD)
	if map.name(hexshard.world.hex_at(at)) ~= map.name(map.here()) then
		hexshard.refuse("that would stand in the next hex")
	end
	for _, other in hex.near(at, APART) do
		if other:kind() ~= "player" and other:kind() ~= "crate" then
			hexshard.refuse(`the {other:kind()} is in the way`)
		end
	end
	local cost: number = settings[`{kind}_cost`]
	player:take(if player:count("planks") >= cost then "planks" else "wood", cost)
	local thing = hex.spawn(kind, at, player:yaw())
	thing:set_faction(faction)
	thing:set_owner(player)
	return thing
end

function facilities.guard(player: Entity, cell: hexshard.Position)
	-- A newcomer can always build where they first stand.
	if map.is_middle() then
		return
	end
	for _, kind in { "factory", "outpost" } do
		for _, facility in hex.near(cell, GUARDED, kind) do
			if facility:faction() ~= player:faction() then
				hexshard.refuse(`{facility:faction()}'s {kind} guards this ground`)
			end
		end
	end
end

local function report(factory: Entity)
	factory:set_property("status", if factory:count("ore") > 0 then "Working" else "Needs ore")
end

function facilities.build_factory(player: Entity)
	report(facilities.put_up(player, "factory"))
end

function facilities.use_factory(player: Entity, factory: Entity)
	soldiers.check_side(player, factory)
	local supplies = math.min(factory:count("supplies"), soldiers.room_for_supplies(player))
	factory:move("supplies", supplies, player)
	local room = settings.factory_room - factory:count("ore") - factory:count("supplies")
	local ore = math.clamp(room, 0, player:count("ore"))
	if ore + supplies == 0 then
		hexshard.refuse("bring ore, or come back for supplies with room to carry them")
	end
	player:move("ore", ore, factory)
	report(factory)
	if ore > 0 and not hex.timer("produce") then
		hex.after(settings.supply_seconds, "produce")
	end
end

function facilities.produce()
	for _, factory in hex.entities("factory") do
		if factory:count("ore") > 0 then
			factory:take("ore", 1)
			factory:give("supplies", 1)
			report(factory)
		end
		if factory:count("ore") > 0 then
			hex.after(settings.supply_seconds, "produce")
		end
	end
end

return facilities
