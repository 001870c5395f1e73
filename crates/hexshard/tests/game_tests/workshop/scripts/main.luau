--!strict

local hexshard = require("@hexshard")

local hex, on = hexshard.hex, hexshard.on
type Entity = hexshard.Entity

local messages: { [string]: (Entity, any) -> () } = {}

function messages.tip(player, data)
	player:move("gem", data.count, data.to)
end

function messages.count(player)
	hex.set("count", (hex.get("count") or 0) + 1)
	player:notice(`The count is {hex.get("count")}.`)
end

function messages.chest(player)
	local at = player:position()
	local chest = hex.spawn("chest", hex.ground(at.x + 2, at.z))
	chest:give("gem", 5)
	chest:set_owner(player)
end

function messages.forge(player, name)
	player:give("sword", 1, { name = name })
end

function messages.roll(player)
	player:emit({ roll = math.random(1000000) })
end

function messages.daily(_)
	hex.after(86400, "day")
end

function messages.rights(player)
	local plot = hex.sub_zone_at(player:position())
	player:emit({
		is_owner = hex.owner() == player.id,
		may_invite = hex.may(player, "invite"),
		tenant = plot and plot.tenant,
	})
end

function messages.buy(player, stall)
	player:buy({ from = hex.entity(stall) :: Entity, item = "gem", count = 5, price = 30 })
end

function messages.win(player, points)
	hexshard.world.score(`win/{player.id}/{points}`, "points", player, points)
	hexshard.world.broadcast(`{player:name()} has won {points}.`)
	hexshard.publish("game.won", { points = points })
end

function messages.depart(player)
	player:travel({ world = "War", at = { x = 1, y = 40, z = 2 } })
end

function messages.reset(_)
	hexshard.world.reset({ "blocks" })
end

function on.result(result: hexshard.Result)
	if result.player then
		result.player:notice(`{result.key}: {result.error}`)
	end
end

function on.message(player: Entity, name: string, data: any)
	messages[name](player, data)
end

function on.timer(name: string)
	hex.set("days", (hex.get("days") or 0) + 1)
	hex.after(86400, name)
end

function on.join(player: Entity, how: string)
	player:emit({ joined = how })
end

function on.crossing(player: Entity): number?
	if player:get("is_grounded") then
		hexshard.refuse("you are grounded")
	end
	return nil
end

function on.interact(player: Entity, chest: Entity)
	player:show("chest", {
		type = "window",
		title = "A chest",
		children = {
			{ type = "items", label = "Inside", of = chest, to = player },
			{ type = "field", name = "label", value = "Mine" },
			{ type = "button", text = "Rename", action = "rename" },
		},
	})
	player:set("chest", chest.id)
end

function on.ui(player: Entity, _: string, action: string, values: { [string]: any })
	local chest = hex.entity(player:get("chest"))
	if chest and action == "rename" then
		chest:set_label(values.label)
	end
end
