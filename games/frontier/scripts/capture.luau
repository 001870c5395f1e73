--!strict
-- Who holds this hex. An outpost burns supplies to take it, and any rival outpost burns its own to stop that.

local hexshard = require("@hexshard")
local facilities = require("./facilities")
local honours = require("./honours")
local map = require("./map")
local soldiers = require("./soldiers")

local hex, world, settings = hexshard.hex, hexshard.world, hexshard.settings
type Entity = hexshard.Entity
type Hold = { war: number, owner: string?, contester: string?, burnt: number, is_marked: boolean? }

local capture = {}

local function war_number(): number
	local war = world.get("war")
	return if war then war.number else 1
end

local function get_hold(): Hold
	return hex.get("hold") or { war = war_number(), owner = map.first_owner(), burnt = 0 }
end

local function save(hold: Hold)
	local progress = math.floor(100 * hold.burnt / settings.capture_supplies)
	if not hold.is_marked then
		hold.is_marked = true
		hex.send(map.MIDDLE, { news = "marked", war = hold.war })
	end
	hex.set("hold", hold)
	hex.mark({ owner = hold.owner, contester = hold.contester, progress = progress })
	for _, outpost in hex.entities("outpost") do
		outpost:set_property("progress", if outpost:faction() == hold.contester then progress else nil)
	end
end

-- A new war leaves factories and trucks standing, and takes the outposts down.
function capture.follow_war()
	local hold: Hold? = hex.get("hold")
	if hold and hold.war < war_number() then
		hex.set("hold", nil)
		hex.cancel("contest")
		for _, outpost in hex.entities("outpost") do
			outpost:despawn()
		end
	end
	local war = world.get("war")
	if war and #hex.players() > 0 and hex.get("announced") ~= war.number then
		hex.set("announced", war.number)
		hex.notice(`War {war.number - 1} was won by {war.winner}. War {war.number} has begun.`)
	end
end

function capture.build_outpost(player: Entity)
	if map.is_neutral() then
		hexshard.refuse("the spawn hex is neutral: build outposts in the others")
	end
	facilities.put_up(player, "outpost")
	-- So that the next war finds it.
	hex.set("hold", get_hold())
end

local function go_on()
	hex.after(settings.capture_seconds / settings.capture_supplies, "contest")
end

function capture.supply(from: Entity, outpost: Entity)
	local count = math.clamp(settings.outpost_room - outpost:count("supplies"), 0, from:count("supplies"))
	if count == 0 then
		hexshard.refuse("there are no supplies to put in, or no room for them")
	end
	from:move("supplies", count, outpost)
	if not hex.timer("contest") then
		go_on()
	end
end

function capture.use_outpost(player: Entity, outpost: Entity)
	soldiers.check_side(player, outpost)
	capture.supply(player, outpost)
end

local function take_hex(hold: Hold, outpost: Entity)
	local faction, builder = outpost:faction(), outpost:owner()
	hex.send(map.MIDDLE, { news = "taken", war = hold.war, by = faction, from = hold.owner })
	hex.notice(`This hex has fallen to {faction}.`)
	honours.record_capture(hold.war, faction :: string, hold.owner, builder)
	hold.owner, hold.contester, hold.burnt = faction, nil, 0
	if builder and settings.capture_reward > 0 then
		-- Once in a war, however often the hex changes hands. A reset numbers the wars from 1 again.
		local resets = assert(world.info(), "only a hex is captured").resets
		local key = `capture/{hex.id()}/{hold.war}{if resets > 0 then `/{resets}` else ""}`
		world.pay(key, builder, settings.capture_reward)
	end
end

function capture.contest()
	local hold = get_hold()
	local supplied: { Entity } = {}
	local attacker: Entity? = nil
	for _, outpost in hex.entities("outpost") do
		local faction = outpost:faction()
		if outpost:count("supplies") > 0 then
			table.insert(supplied, outpost)
			if faction ~= hold.owner and (attacker == nil or faction == hold.contester) then
				attacker = outpost
			end
		end
	end

	if attacker then
		if attacker:faction() ~= hold.contester then
			hold.contester, hold.burnt = attacker:faction(), 0
		end
		attacker:take("supplies", 1)
		local rival: Entity? = nil
		for _, outpost in supplied do
			rival = rival or (if outpost:faction() ~= hold.contester then outpost else nil)
		end
		if rival then
			rival:take("supplies", 1)
		else
			hold.burnt += 1
		end
		if hold.burnt >= settings.capture_supplies then
			take_hex(hold, attacker)
		end
	elseif hold.contester and #supplied > 0 then
		-- Only the owner has supplies, and wins back what was lost.
		supplied[1]:take("supplies", 1)
		hold.burnt = math.max(hold.burnt - 1, 0)
		hold.contester = if hold.burnt > 0 then hold.contester else nil
	else
		return
	end
	save(hold)
	go_on()
end

return capture
