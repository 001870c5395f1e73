--!strict
-- The market's windows, by their ids.

local hexshard = require("@hexshard")

local windows: { [string]: (player: hexshard.Entity) -> hexshard.Widget } = {}

-- Its inputs wait for the button. The heading comes and goes, so that the controls are drawn again in other places.
function windows.survey(player)
	local about: { hexshard.Widget } = {
		{ type = "image", image = "banner", height = 48, text = "The market's banner" },
		{
			type = "row",
			children = {
				{ type = "field", name = "name", label = "Name", max_length = 20, action = "send" },
				{ type = "field", name = "age", label = "Age", input = "integer", min = 1, max = 120 },
			},
		},
		{ type = "checkbox", name = "local", label = "I live here" },
		{ type = "choice", name = "trade", label = "Trade", options = { "Baker", "Smith", "Weaver" } },
	}
	local goods: { hexshard.Widget } = {
		{
			type = "list",
			name = "stall",
			label = "Best stall",
			options = {
				{ value = "fruit", text = "Fruit", detail = "By the gate", item = "apple" },
				{ value = "arms", text = "Arms", detail = "Shut", item = "sword", disabled = true },
				{ value = "cloth", text = "Cloth", detail = "On the square", image = "banner" },
			},
		},
		{ type = "items", name = "wish", label = "Wish", items = { apple = 3, nail = 12000, sword = 1 } },
		{ type = "field", name = "route", label = "Ferry to", action = "ferry" },
	}
	local children: { hexshard.Widget } = {
		{ type = "bar", value = 1, max = 4, text = "Progress" },
		{
			type = "tabs",
			tabs = { { title = "About you", children = about }, { title = "Goods", children = goods } },
		},
		{
			type = "row",
			align = "end",
			children = {
				{ type = "button", text = "Skip", action = "skip", disabled = true },
				{ type = "button", text = "Send", action = "send", primary = true },
				{ type = "button", text = "Cancel", action = "close" },
			},
		},
	}
	if player:get("has_answered") then
		table.insert(children, 1, { type = "text", text = "Thank you", style = "title" })
	end
	return { type = "window", title = "Survey", children = children }
end

-- Each of its inputs is sent at once.
function windows.counter(player)
	local children: { hexshard.Widget } = {
		{ type = "checkbox", name = "wrap", label = "Gift wrap", action = "wrap" },
		{
			type = "choice",
			name = "size",
			label = "Size",
			options = { "S", "M" },
			value = "S",
			action = "size",
		},
		{
			type = "list",
			name = "metal",
			label = "Metal",
			options = { "Tin", "Gold", "Any" },
			value = player:get("metal"),
			action = "metal",
		},
		{ type = "items", name = "sell", label = "Sell", of = player, action = "sell" },
	}
	return { type = "window", title = "Counter", children = children }
end

function windows.shop(player)
	local children: { hexshard.Widget } = {
		`You have {player:count("coin")} coins.`,
		{ type = "button", text = "Apple for 8", item = "apple", action = "buy" },
		{ type = "items", label = "Your bag", of = player },
	}
	return { type = "window", title = "Shop", width = 360, children = children }
end

function windows.craft(player)
	local lacks_parts = player:count("planks") < 2 or player:count("nail") < 3
	local children: { hexshard.Widget } = {
		{ type = "items", label = "A sword takes", items = { planks = 2, nail = 3 } },
		{ type = "field", name = "name", label = "Engraving", placeholder = "Its name", clears = true },
		{ type = "button", text = "Make it", action = "make", primary = true, disabled = lacks_parts },
	}
	return { type = "window", title = "Workbench", children = children }
end

function windows.terms()
	local children: { hexshard.Widget } = {
		"No haggling.",
		{ type = "button", text = "Small print", action = "odd" },
		{ type = "button", text = "I agree", action = "agree" },
	}
	return { type = "window", title = "Terms", closable = false, children = children }
end

function windows.odd()
	local markup, long = '<img src=x onerror="alert(1)"><b>bold</b>', string.rep("W", 90)
	local children: { hexshard.Widget } = {}
	for n, text in { markup, long, "مرحبا بكم في السوق!" } do
		local parts: { hexshard.Widget } = {
			text,
			{ type = "bar", value = n, max = 2, text = text, colour = "#d9483b" },
			{ type = "button", text = text, action = "nothing" },
			{ type = "field", name = `field {n}`, label = text, value = text },
			{ type = "checkbox", name = `checkbox {n}`, label = text },
			{ type = "choice", name = `choice {n}`, options = { text }, value = text },
			{ type = "list", name = `list {n}`, options = { { value = "a", text = text, detail = text } } },
			{
				type = "tabs",
				tabs = { { title = text, children = { text } }, { title = "More", children = { "" } } },
			},
		}
		table.insert(children, { type = "row", children = parts })
	end
	return { type = "window", title = markup, width = 900, children = children }
end

return windows
