--!strict
-- Builds what tests get from `require("@hexshard-test")` out of the host's functions. `runner.luau` adds the
-- functions that declare cases.

type Check = (...any) -> string?
type Host = {
	-- Their names, by group.
	functions: { [string]: { string } },
	settings: any,
	assertions: { describe: (any) -> string, equal: Check, near: Check, contains: Check },
	-- Gives the result, or else a setback.
	call: (name: string, ...any) -> (any, any),
	-- Ends the test at the line that is running, whatever catches the error.
	fail: (message: string) -> never,
	suggest: (given: string, known: { string }) -> string,
}

local host: Host = ...
local describe = host.assertions.describe

local MAX_DEPTH = 40
local USUAL_PATIENCE = 60
local POLL = 0.1

-- A refusal, which has an `error`, or something else that kept a player from doing as they were told.
local Setback = table.freeze({
	__tostring = function(setback: any): string
		return if setback.error
			then `{setback.what} was refused ({setback.error}): {setback.message}`
			else setback.message
	end,
})

local function is_setback(thrown: any): boolean
	return type(thrown) == "table" and getmetatable(thrown) == Setback :: any
end

local handles: { [number]: any } = {}
local ids: { [any]: number } = {}

-- The host knows a player or a thing by its id.
local function plain(value: any, depth: number): any
	if type(value) ~= "table" or depth > MAX_DEPTH or getmetatable(value) ~= nil then
		return if value == value then ids[value] or value else value
	end
	local copy = {}
	for key, inner in value do
		copy[key] = plain(inner, depth + 1)
	end
	return copy
end

local function call_host(name: string, ...: any): any
	local arguments = table.pack(...)
	for place = 1, arguments.n do
		arguments[place] = plain(arguments[place], 0)
	end
	local result, setback = host.call(name, table.unpack(arguments, 1, math.min(arguments.n, 16)))
	if setback then
		error(setmetatable(setback, Setback))
	end
	return result
end

local is_loading = true

local function call(name: string, ...: any): any
	if is_loading then
		host.fail(`\`{name}\` works only inside a case, a set-up, an action or an invariant`)
	end
	return call_host(name, ...)
end

local function bind(functions: { [string]: any }, names: { string })
	for _, name in names do
		functions[name] = function(...: any): any
			return call(name, ...)
		end
	end
end

local function guarded(what: string, functions: { [string]: any }): any
	local function unknown(_: any, name: any)
		local known = {}
		for key in functions do
			table.insert(known, key)
		end
		table.sort(known)
		host.fail(`{what} has no \`{name}\`: {host.suggest(tostring(name), known)}`)
	end
	return table.freeze(setmetatable(functions, { __index = unknown }))
end

local test: { [string]: any } = { settings = host.settings }
local thing: { [string]: any } = {}
local player: { [string]: any } = {}

local function name_of(entity: any): string
	return call("name", entity)
end

local Thing, Player = { __index = thing, __tostring = name_of }, { __index = player, __tostring = name_of }

-- One table for each id, so that they compare equal. Players have the even ids.
local function handle(id: number?): any
	if id and not handles[id] then
		handles[id] = table.freeze(setmetatable({ id = id }, if id % 2 == 0 then Player else Thing))
		ids[handles[id]] = id
	end
	return id and handles[id]
end

local function handles_of(list: { number }): { any }
	local entities = {}
	for place, id in list do
		entities[place] = handle(id)
	end
	return entities
end

-- What players and things can do.

bind(thing, host.functions.entity)
bind(player, host.functions.entity)
bind(player, host.functions.shown)
bind(player, { "log_in", "log_out" })
thing.credits, thing.is_online, thing.vehicle, player.owner, player.exists = nil, nil, nil, nil, nil

function thing.owner(self: any): any
	return handle(call("owner", self))
end

function player.vehicle(self: any): any
	return handle(call("vehicle", self))
end

-- What has been begun inside `together`.
local begun: { any }? = nil

for _, name in host.functions.acting do
	player[name] = function(...: any)
		local ticket = call(name, ...)
		if begun then
			table.insert(begun, ticket)
			return
		end
		local reply = call("finish", { ticket })[1]
		if not reply.ok then
			error(setmetatable(reply, Setback))
		end
	end
end

-- The world, and time.

bind(test, host.functions.world)
bind(test, host.functions.beyond)
bind(test, { "world", "owned_zone", "sub_zone", "limit", "wait", "skip", "crash" })

function test.player(name: any, options: any): any
	local newcomer = handle(call("player", name, options))
	call("log_in", newcomer)
	return newcomer
end

function test.players(): { any }
	return handles_of(call("players"))
end

function test.things(kind: any, hex: any): { any }
	return handles_of(call("things", kind, hex))
end

function test.thing(kind: any, hex: any): any
	local found = test.things(kind, hex)
	if #found ~= 1 then
		error(setmetatable({ message = `expected one {kind or "thing"}, and there are {#found}` }, Setback))
	end
	return found[1]
end

function test.portals(): { any }
	local portals = call("portals")
	for _, portal in portals do
		portal.player = handle(portal.player)
	end
	return portals
end

local function check_function(caller: string, value: any)
	if type(value) ~= "function" then
		host.fail(`\`{caller}\` needs a function, not {describe(value)}`)
	end
end

function test.wait_until(is_so: () -> any, seconds: number?): any
	check_function("wait_until", is_so)
	local patience = seconds or USUAL_PATIENCE
	local deadline = call("now") + patience
	local found = is_so()
	while not found do
		if call("now") >= deadline then
			error(
				setmetatable(
					{ message = `waited {patience} s of game time, and it is still not so` },
					Setback
				)
			)
		end
		call("wait", POLL)
		found = is_so()
	end
	return found
end

-- Luau puts a place before an error's text, and the host has the places already.
local function words_of(thrown: any): string
	if type(thrown) ~= "string" then
		return if is_setback(thrown) then tostring(thrown) else `the test threw {describe(thrown)}`
	end
	return (string.gsub(string.gsub(thrown, "^[^\n]-%.luau:%d+: ", "", 1), "^hexshard%-test:%d+: ", "", 1))
end

-- Gives the setback that ends the function, if `is_expected` says that it may. Any other error fails the test, at
-- the line where it was thrown.
local function attempt(
	context: string,
	is_expected: (any) -> boolean,
	run: (...any) -> ...any,
	...: any
): (any, any)
	local outer = begun
	local is_done, result = xpcall(run, function(thrown: any): any
		return if is_setback(thrown) and is_expected(thrown)
			then thrown
			else host.fail(context .. words_of(thrown))
	end, ...)
	begun = outer
	if not is_done and not is_setback(result) then
		host.fail(context .. words_of(result))
	end
	return if is_done then nil else result, result
end

-- Whether a player's setback only ends what is running, as it does in an action.
local is_forgiving = false

function test.together(begin: () -> ()): { any }
	check_function("together", begin)
	if begun then
		host.fail("`together` cannot be inside another")
	end
	local tickets = {}
	begun = tickets
	local setback = attempt("", function(_: any): boolean
		return is_forgiving
	end, begin)
	begun = nil
	if setback then
		error(setback)
	end
	local replies = if #tickets > 0 then call("finish", tickets) else {}
	for _, reply in replies do
		reply.what = nil
	end
	return replies
end

function test.refused(ask: () -> (), words: string?): any
	check_function("refused", ask)
	if begun then
		host.fail("`refused` cannot be inside `together`, which gives each reply")
	end
	local setback = attempt("", function(thrown: any): boolean
		return is_forgiving or thrown.error ~= nil
	end, ask)
	if not setback then
		host.fail("expected a refusal, and it was accepted")
	elseif not setback.error then
		error(setback)
	elseif words and setback.error ~= words and not string.find(setback.message, words, 1, true) then
		host.fail(`expected a refusal with {describe(words)}, and {setback}`)
	end
	return { ok = false, error = setback.error, message = setback.message }
end

local PLACES_OF_NOTES: { [string]: number } = { equal = 3, contains = 3, near = 4 }

for name, place_of_note in PLACES_OF_NOTES do
	local check: Check = (host.assertions :: any)[name]
	test[name] = function(...: any)
		if select("#", ...) < 2 then
			host.fail(`\`{name}\` needs two values to compare`)
		end
		local complaint, note = check(...), (table.pack(...) :: any)[place_of_note]
		if complaint then
			error(if note then `{note}: {complaint}` else complaint, 0)
		end
	end
end

-- What the runner uses.

-- Any error fails the test.
local function run_strictly(context: string, run: (...any) -> ...any, ...: any): any
	local _, result = attempt(context, function(_: any): boolean
		return false
	end, run, ...)
	return result
end

-- Gives the setback that ended the function, if one did. Any other error fails the test.
local function run_forgivingly(context: string, run: (...any) -> ...any, ...: any): any
	is_forgiving = true
	local setback = attempt(context, is_setback, run, ...)
	is_forgiving = false
	return setback
end

return {
	test = test,
	call = call,
	call_host = call_host,
	check_function = check_function,
	run_strictly = run_strictly,
	run_forgivingly = run_forgivingly,
	is_loading = function(): boolean
		return is_loading
	end,
	end_loading = function()
		is_loading = false
	end,
	seal = function()
		guarded("a thing", thing)
		guarded("a player", player)
		guarded("`test`", test)
	end,
}
