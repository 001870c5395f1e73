--!strict
-- The war as a whole. The middle hex keeps the score, from the news that each hex sends it exactly once.

local hexshard = require("@hexshard")
local honours = require("./honours")
local map = require("./map")

local hex, world, settings = hexshard.hex, hexshard.world, hexshard.settings
type Score = { war: number, held: { [string]: number }, marked: number, leader: string? }

local council = {}

-- The hexes whose marks the next war must clear are listed in pages, as a value has a limited size.
local PAGE = 200

local function mark_homes()
	for _, faction in hexshard.factions do
		local home = map.home_of(faction)
		if home then
			hex.mark({ owner = faction, label = `Home of {faction}` }, home)
		end
	end
end

local function begin_war(number: number)
	local score: Score = { war = number, held = {}, marked = 0 }
	for _, faction in hexshard.factions do
		score.held[faction] = if map.home_of(faction) then 1 else 0
	end
	hex.set("score", score)
end

function council.convene()
	if map.is_middle() and not hex.get("score") then
		begin_war(1)
		mark_homes()
	end
end

local function list_marked(score: Score, place: hexshard.Hex)
	local name = `marked/{score.war}/{score.marked // PAGE}`
	local page: { hexshard.Hex } = hex.get(name) or {}
	table.insert(page, place)
	hex.set(name, page)
	score.marked += 1
end

local function count_capture(score: Score, by: string, from: string?)
	score.held[by] += 1
	if from then
		score.held[from] -= 1
	end
	if from and from == score.leader and score.held[from] < map.majority() then
		score.leader = nil
		hex.cancel("victory")
	end
	if score.leader == nil and score.held[by] >= map.majority() then
		score.leader = by
		hex.after(settings.victory_seconds, "victory")
	end
end

function council.hear(shipment: hexshard.Shipment)
	local score: Score? = hex.get("score")
	local news, place = shipment.data, shipment.hex
	if not score or not place then
		return
	elseif news.war ~= score.war then
		-- It was sent as the war ended, and the hex has marked itself since the sweep.
		hex.mark(nil, place)
		mark_homes()
	elseif news.news == "marked" then
		list_marked(score, place)
	else
		count_capture(score, news.by, news.from)
	end
	hex.set("score", score)
end

function council.declare_victory()
	local score: Score = hex.get("score")
	local number = score.war + 1
	begin_war(number)
	world.set(`war/{number}`, "war", { number = number, winner = score.leader })
	honours.record_victory(score.war, score.leader)
	-- After a moment, in which the running hexes hear of it and stop marking themselves.
	hex.after(1, "sweep", { war = score.war, page = 0 })
end

function council.sweep(at: { war: number, page: number })
	local name = `marked/{at.war}/{at.page}`
	local page: { hexshard.Hex }? = hex.get(name)
	if page then
		for _, place in page do
			hex.mark(nil, place)
		end
		hex.set(name, nil)
		hex.after(0, "sweep", { war = at.war, page = at.page + 1 })
	end
	mark_homes()
end

return council
