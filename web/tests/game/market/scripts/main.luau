--!strict
-- Players appear in front of a chest. Most commands open the window of their name, and answers are told back as notices.

local hexshard = require("@hexshard")
local windows = require("./windows")

local hex, on = hexshard.hex, hexshard.on

local function open(player: hexshard.Entity, id: string)
	player:show(id, windows[id](player))
end

local function show_purse(player: hexshard.Entity)
	local coins = player:count("coin")
	local children: { hexshard.Widget } = {
		{ type = "row", children = { { type = "image", item = "coin", width = 20 }, `Purse: {coins}` } },
		{ type = "bar", value = coins, max = 20, colour = "#f0bf3a" },
	}
	player:show("purse", { type = "hud", anchor = "top", plate = true, children = children })
end

--- Such as "send: age=30 name=Fox".
local function echo(player: hexshard.Entity, action: string, values: { [string]: any })
	local words = {}
	for name, value in values do
		table.insert(words, `{name}={value}`)
	end
	table.sort(words)
	player:notice(`{action}: {table.concat(words, " ")}`)
end

function on.wake()
	local bell = { type = "button", text = "Ring the bell", action = "ring" }
	hex.show("bell", { type = "hud", anchor = "left", children = { bell } })
	local here = hex.here()
	if here and here.q == 0 and here.r == 0 then
		local chest = hex.entities("chest")[1] or hex.spawn("chest", hex.ground(4.5, 0.5))
		hex.show(
			"owner",
			{ type = "label", entity = chest, range = 8, children = { "<i>Lost</i> and found" } }
		)
		hex.show(
			"gate",
			{ type = "label", at = { x = -6, y = 34, z = 0.5 }, range = 20, children = { "West gate" } }
		)
	end
end

function on.spawn_point(): hexshard.Position?
	return hex.ground(0.5, 0.5)
end

function on.join(player: hexshard.Entity, how: string)
	if how == "crossing" then
		player:set("is_ferried", nil)
	end
	show_purse(player)
end

function on.interact(player: hexshard.Entity, chest: hexshard.Entity)
	local grids: { hexshard.Widget } = {
		{ type = "items", label = "In the chest", of = chest, to = player },
		{ type = "items", label = "In your bag", of = player, to = chest },
	}
	player:show(
		"chest",
		{ type = "window", title = "Chest", width = 640, children = { { type = "row", children = grids } } }
	)
end

-- The ferry pushes a player east, over the border.
function on.tick()
	for _, player in hex.players() do
		if player:get("is_ferried") then
			player:push({ x = 8, y = 0, z = 0 })
		end
	end
end

function on.message(player: hexshard.Entity, name: string, data: hexshard.Data)
	if name == "pay" then
		local taker: hexshard.Entity = data.to
		if player:count("coin") < data.amount then
			hexshard.refuse("Your purse is too light.")
		end
		player:move("coin", data.amount, taker)
		taker:notice(`{player:name()} paid you {data.amount}: {data.note or "no note"}`)
		show_purse(player)
		show_purse(taker)
	elseif name == "paint" then
		hex.set_block(data.at, data.with)
		player:notice(`The block at height {data.at.y} is {hex.block(data.at)}.`)
	elseif name == "rate" then
		data.what = data.what:name()
		echo(player, name, data)
	elseif name == "nudge" then
		hex.entities("chest")[1]:move_to(hex.ground(4.5, 2.5), 4)
	else
		open(player, name)
	end
end

function on.ui(player: hexshard.Entity, id: string, action: string, values: { [string]: any })
	if action == "move" then
		if values.item == "nail" then
			hexshard.refuse("Nails would scratch the chest.")
		end
	elseif action == "ring" then
		hex.notice(`{player:name()} rings the bell.`)
	elseif action == "buy" then
		if player:count("coin") < 8 then
			hexshard.refuse("Come back with 8 coins.")
		end
		player:take("coin", 8)
		player:give("apple", 1)
		show_purse(player)
		open(player, id)
	elseif action == "make" then
		player:take("planks", 2)
		player:take("nail", 3)
		player:give("sword", 1, { name = values.name })
		open(player, id)
	elseif action == "odd" then
		open(player, "odd")
	elseif action == "agree" then
		player:hide(id)
	elseif action == "ferry" then
		player:set("is_ferried", true)
	elseif action == "metal" and values.metal == "Gold" then
		hexshard.refuse("We are out of gold.")
	elseif action == "metal" and values.metal == "Any" then
		player:set("metal", "Tin")
		open(player, id)
	elseif action == "close" then
		player:notice(`Closed the {id}.`)
	else
		echo(player, action, values)
		if action == "send" then
			player:set("has_answered", true)
			open(player, id)
		end
	end
end
