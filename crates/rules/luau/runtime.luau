--!strict
-- Builds what scripts get from `require("@hexshard")` out of the host's numbered functions, and calls their hooks.

type Numbers = { [string]: number }
type Native = (number, ...any) -> ...any
type Host = {
	top: Numbers,
	hex: Numbers,
	world: Numbers,
	entity: Numbers,
	hooks: Numbers,
	settings: any,
	factions: { string },
	-- Throws, with the nearest of the known names.
	unknown: (what: string, name: any, known: any) -> never,
	-- Notes where in the game's scripts an error was thrown.
	locate: (any) -> (),
	log: (...any) -> (),
	-- Gives the name of a script, and its code unless it is among those given.
	find: (path: string, loaded: { [string]: any }) -> (string, (() -> any)?),
}

local host: Host = ...

-- The host takes each value that it is given, outside the budget, and a script could give it a million.
local MAX_VALUES = 32

local function outside_hooks(_: number, ...: any): ...any
	error("this works only inside a hook, and not inside `migrate`")
end

local native: Native = outside_hooks

local function bind(what: string, numbers: Numbers, bound: { [string]: any }): any
	for name, number in numbers do
		bound[name] = function(...: any): ...any
			if select("#", ...) > MAX_VALUES then
				return native(number, table.unpack({ ... }, 1, MAX_VALUES))
			end
			return native(number, ...)
		end
	end
	local guard = {
		__index = function(_: any, name: any)
			host.unknown(what, name, bound)
		end,
	}
	return table.freeze(setmetatable(bound, table.freeze(guard)))
end

local Entity = table.freeze({ __index = bind("an entity", host.entity, {}) })

-- One table for each id, so that entities compare equal and can be keys.
local entities: { [number]: any } = setmetatable({}, { __mode = "v" }) :: any

local function entity(id: number): any
	local known = entities[id] or table.freeze(setmetatable({ id = id }, Entity))
	entities[id] = known
	return known
end

local hooks: { [string]: any } = {}
local on = setmetatable({}, {
	__index = hooks,
	__newindex = function(_: any, name: string, hook: any)
		if host.hooks[name] == nil then
			host.unknown("`on`", name, host.hooks)
		elseif table.isfrozen(hooks) then
			error("hooks are set while the scripts load, and not from inside a hook")
		elseif hooks[name] ~= nil then
			error(`on.{name} is set already: have one hook call both functions`)
		elseif type(hook) ~= "function" then
			error(`on.{name} must be a function`)
		end
		hooks[name] = hook
	end,
})

local function run(scene: Native?, hook: (...any) -> any, ...: any): (boolean, any)
	native = scene or outside_hooks
	return xpcall(hook, host.locate, ...)
end

local api = bind("hexshard", host.top, {
	on = on,
	hex = bind("`hex`", host.hex, {}),
	world = bind("`world`", host.world, {}),
	settings = host.settings,
	factions = host.factions,
})

-- What each script has returned, in a list so that it may be nil. False while it runs.
local loaded: { [string]: any } = { ["scripts/main.luau"] = false }

local function require_script(path: string): any
	if path == "@hexshard" then
		return api
	end
	local file, code = host.find(path, loaded)
	if code then
		loaded[file] = false
		loaded[file] = { code() }
	elseif not loaded[file] then
		error(`{file} requires itself, through this script: move what both need to a third`)
	end
	return loaded[file][1]
end

local function print_values(...: any)
	local values, count = {}, math.min(select("#", ...), MAX_VALUES)
	for place = 1, count do
		local value = select(place, ...)
		-- Here the budget can stop a slow `__tostring`.
		values[place] = if type(value) == "table" then tostring(value) else value
	end
	host.log(table.unpack(values, 1, count))
end

return { require = require_script, print = print_values, hooks = hooks, entity = entity, run = run }
