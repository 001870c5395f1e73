--!strict
-- The leaderboard of captures, and the news that goes out to the world and to the operator's webhooks.

local hexshard = require("@hexshard")

local hex, world = hexshard.hex, hexshard.world
type Scorers = { war: number, players: { number } }

local honours = {}

local BOARD, ROWS = "captures", 10
-- Of one hex in one war, as a value has a limited size.
local MAX_SCORERS = 500

-- Once for each hex and war, so that two friends gain nothing by taking it in turns. A key would last only a day.
local function score_once(war: number, builder: number)
	local scorers: Scorers? = hex.get("scorers")
	local players: { number } = if scorers and scorers.war == war then scorers.players else {}
	if #players < MAX_SCORERS and not table.find(players, builder) then
		table.insert(players, builder)
		hex.set("scorers", { war = war, players = players })
		world.score(`captured/{hex.id()}/{builder}/{hexshard.now()}`, BOARD, builder, 1)
	end
end

function honours.record_capture(war: number, faction: string, from: string?, builder: number?)
	local place = hex.here() :: hexshard.Hex
	if builder then
		score_once(war, builder)
	end
	world.broadcast(`Hex {place.q},{place.r} has been taken by {faction}.`)
	hexshard.publish("hex.captured", { war = war, hex = place, by = faction, from = from })
end

function honours.record_victory(war: number, winner: string?)
	hexshard.publish("war.won", { war = war, winner = winner })
end

function honours.ask_top(player: hexshard.Entity)
	world.top("top", BOARD, ROWS, { player = player })
end

local function line(row: hexshard.Row): string
	return `{row.rank}. {row.name}: {row.score}`
end

function honours.show_top(player: hexshard.Entity, result: hexshard.Result)
	if not result.ok then
		player:notice(`The leaderboard cannot be read: {result.message}.`)
		return
	end
	local lines: { hexshard.Widget } = {}
	local is_listed = false
	for _, row in result.value :: { hexshard.Row } do
		table.insert(lines, line(row))
		is_listed = is_listed or row.player == player.id
	end
	if #lines == 0 then
		table.insert(lines, "Nobody has taken a hex yet.")
	elseif result.own and not is_listed then
		table.insert(lines, line(result.own))
	end
	player:show("top", { type = "window", title = "Hexes taken", children = lines })
end

return honours
