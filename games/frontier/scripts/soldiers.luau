--!strict
-- Enlisting, and what a soldier may carry and buy.

local hexshard = require("@hexshard")
local map = require("./map")

local hex, world, settings = hexshard.hex, hexshard.world, hexshard.settings
type Entity = hexshard.Entity

local soldiers = {}

function soldiers.faction_of(player: Entity): string
	return player:faction() or hexshard.refuse("enlist first")
end

function soldiers.check_side(player: Entity, thing: Entity)
	if soldiers.faction_of(player) ~= thing:faction() then
		hexshard.refuse(`that {thing:kind()} is another faction's`)
	end
end

-- With those that the player has ordered and not yet received.
local function supplies_of(player: Entity): number
	return player:count("supplies") + (if player:get("has_ordered") then settings.carry_supplies else 0)
end

-- Supplies are heavy, which is what trucks are for.
function soldiers.room_for_supplies(player: Entity): number
	return math.max(settings.carry_supplies - supplies_of(player), 0)
end

-- Whoever is in an owned zone may always go back to the war.
function soldiers.check_travel(player: Entity)
	if hex.here() and supplies_of(player) > 0 then
		hexshard.refuse("supplies travel by road: put them down first")
	elseif player:is_in_combat() then
		hexshard.refuse("you are in a fight")
	end
end

function soldiers.check_gift(_from: Entity, to: Entity, item: string, count: number)
	if item ~= "supplies" then
		return
	elseif not hex.here() then
		hexshard.refuse("supplies change hands in the world, and not in owned zones")
	elseif to:health() == 0 then
		hexshard.refuse(`wait until {to:name()} has respawned`)
	elseif count > soldiers.room_for_supplies(to) then
		hexshard.refuse(`{to:name()} can carry only {soldiers.room_for_supplies(to)} more supplies`)
	end
end

local function smallest_faction(): string
	local smallest, least = hexshard.factions[1], math.huge
	for _, faction in hexshard.factions do
		local members: number = world.get(`members/{faction}`) or 0
		if members < least then
			smallest, least = faction, members
		end
	end
	return smallest
end

function soldiers.enlist(player: Entity, wish: any)
	if player:faction() then
		hexshard.refuse(`you fight for {player:faction()} already`)
	end
	local faction = if type(wish) == "string" and wish ~= "" then string.lower(wish) else smallest_faction()
	if not table.find(hexshard.factions, faction) then
		hexshard.refuse(`the factions are {table.concat(hexshard.factions, ", ")}`)
	end
	player:set_faction(faction)
	player:set_property("orders", "Dig ore, make supplies in a factory, and haul them to an outpost")
	player:notice(`You now fight for {faction}.`)
	world.add(`enlist/{player.id}`, `members/{faction}`, 1)
end

function soldiers.go_home(player: Entity)
	local home = map.home_of(soldiers.faction_of(player)) or hexshard.refuse("this world has no homes")
	soldiers.check_travel(player)
	player:teleport(hex.spawn_point(home))
end

function soldiers.requisition(player: Entity)
	soldiers.faction_of(player)
	if supplies_of(player) > 0 then
		hexshard.refuse("deliver the supplies that you carry first")
	end
	local number: number = (player:get("requisitions") or 0) + 1
	player:set("requisitions", number)
	player:set("has_ordered", true)
	-- A key for credits lasts for ever, and the number starts again after a reset, or in a world with its own bags.
	local info = assert(world.info(), "commands work only in a world")
	local era = if info.id == "w1" and info.resets == 0 then "" else `/{info.id}/{info.resets}`
	player:charge(`requisition/{number}{era}`, settings.requisition_price, "requisition")
end

function soldiers.receive(result: hexshard.Result)
	local player = result.player
	if player and result.note == "requisition" then
		player:set("has_ordered", nil)
	end
	if player and result.note == "requisition" and result.ok then
		player:give("supplies", settings.carry_supplies)
		player:notice(`You have bought {settings.carry_supplies} supplies.`)
	elseif player and result.note == "requisition" then
		player:notice(`Supplies cost {settings.requisition_price} credits, which you do not have.`)
	elseif player and result.ok then
		player:notice(`Your outpost has earned you {settings.capture_reward} credits.`)
	end
end

return soldiers
