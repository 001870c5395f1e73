--!strict
-- Builds what tests get from `require("@hexshard-test")` out of the host's functions, and runs their cases and seeds.

type Check = (...any) -> string?
type Host = {
	-- Their names, by group.
	functions: { [string]: { string } },
	settings: any,
	seed: number,
	assertions: { describe: (any) -> string, equal: Check, near: Check, contains: Check },
	-- Gives the result, or else a setback.
	call: (name: string, ...any) -> (any, any),
	-- Ends the test at the line that is running, whatever catches the error.
	fail: (message: string) -> never,
	-- The file that a path names, from the one that is running.
	find: (path: string) -> string,
	load: (file: string) -> () -> any,
	-- The outermost line of a test file that is running.
	place: () -> (string, number),
	suggest: (given: string, known: { string }) -> string,
}
type Declared = { name: string, file: string, line: number, run: (...any) -> ...any }

local host: Host = ...
local describe = host.assertions.describe

local MAX_DEPTH = 40
local USUAL_PATIENCE = 60
local POLL = 0.1
local RANDOM_PLAYERS = { "Ann", "Bob", "Cat", "Dan", "Eve", "Fay" }
local RANDOM_CREDITS = 100
-- The seconds of random play between two checks, each of which is followed by one of the tests' actions.
local ROUND = 0.5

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

local function never(_: any): boolean
	return false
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

-- What a file declares as it loads.

local declared: { [string]: { Declared } } = { case = {}, setup = {}, action = {}, invariant = {} }
local loading_file = ""

for sort, list in declared do
	test[sort] = function(name: any, run: any)
		if not is_loading then
			host.fail(`\`{sort}\` belongs at the top of a file, and not inside a test`)
		elseif
			type(name) ~= "string"
			or name == ""
			or #name > 200
			or string.find(name, "%c")
			or not utf8.len(name)
		then
			host.fail(`\`{sort}\` needs a name first, as one line of up to 200 bytes, not {describe(name)}`)
		end
		check_function(sort, run)
		for _, other in list do
			if other.name == name and other.file == loading_file then
				host.fail(`this file has a {sort} named {describe(name)} already, at line {other.line}`)
			end
		end
		local _, line = host.place()
		table.insert(list, { name = name, file = loading_file, line = line, run = run })
	end
end

local has_sources = false

function test.source(good: any, options: any)
	has_sources = true
	call_host("source", good, options)
end

guarded("a thing", thing)
guarded("a player", player)
guarded("`test`", test)

-- What each file has returned, in a list so that it may be nil. False while it runs.
local loaded: { [string]: any } = {}

local function load_file(file: string): any
	if loaded[file] == false then
		host.fail(`{file} requires itself, through this file: move what both need to a third`)
	elseif not loaded[file] then
		local outer = loading_file
		loaded[file], loading_file = false, file
		loaded[file] = { host.load(file)() }
		loading_file = outer
	end
	return loaded[file][1]
end

local function require_file(path: any): any
	return if path == "@hexshard-test" then test else load_file(host.find(tostring(path)))
end

local function print_values(...: any)
	local words = {}
	for place = 1, select("#", ...) do
		local value = select(place, ...)
		words[place] = if type(value) == "string" then string.sub(value, 1, 2000) else describe(value)
	end
	local file, line = host.place()
	local text = `{file}:{line} prints: {string.sub(table.concat(words, " "), 1, 2000)}`
	call_host("print", if utf8.len(text) then text else (string.gsub(text, "[\128-\255]", "?")))
end

-- What the host runs.

local function load_files(files: { string })
	math.randomseed(host.seed)
	for _, file in files do
		attempt("", never, load_file, file)
	end
	is_loading = false
end

local function list(file: string): { cases: { any }, has_checks_for_seeds: boolean }
	load_files({ file })
	local cases = {}
	for _, case in declared.case do
		if case.file == file then
			table.insert(cases, { name = case.name, file = file, line = case.line })
		end
	end
	return { cases = cases, has_checks_for_seeds = has_sources or #declared.invariant > 0 }
end

local function run_case(wanted: { file: string, name: string })
	load_files({ wanted.file })
	for _, case in declared.case do
		if case.file == wanted.file and case.name == wanted.name then
			local _, result = attempt("", never, case.run)
			if result == false then
				host.fail("the case returned false: use `assert` or `test.equal` to say what was expected")
			end
		end
	end
	call("end_case")
end

local function check_invariants()
	call("audit")
	for _, invariant in declared.invariant do
		local context = `the invariant {describe(invariant.name)} is broken: `
		local _, holds = attempt(context, never, invariant.run)
		if holds == false then
			host.fail(`{context}it returned false ({invariant.file}:{invariant.line})`)
		end
	end
end

local function pick<T>(choices: { T }): T?
	return if #choices > 0 then choices[math.random(#choices)] else nil
end

local function set_up_seed(seconds: number)
	call("limit", seconds + 7200)
	call("world", { terrain = "game" })
	call("check_sources")
	local setup = pick(declared.setup)
	if setup then
		call("print", `the set-up is {describe(setup.name)}`)
		attempt("", never, setup.run)
	end
	if #test.players() == 0 then
		for _, name in RANDOM_PLAYERS do
			attempt("", never, test.player, name, { credits = RANDOM_CREDITS })
		end
	end
end

-- By an action's name: true once it has finished, and else what last stopped it, or false.
type Endings = { [string]: boolean | string }

local function act_once(endings: Endings)
	local action, actor = pick(declared.action), pick(test.players())
	if action and actor and actor:is_online() then
		call("print", `{actor} begins the action {describe(action.name)}`)
		call("direct", actor)
		is_forgiving = true
		local setback = attempt(`in the action {describe(action.name)}: `, is_setback, action.run, actor)
		if endings[action.name] ~= true then
			endings[action.name] = if setback then tostring(setback) else true
		end
		is_forgiving = false
		call("direct", nil)
	end
end

local function run_seed(plan: { files: { string }, seconds: number }): Endings
	load_files(plan.files)
	local endings: Endings = {}
	for _, action in declared.action do
		endings[action.name] = false
	end
	set_up_seed(plan.seconds)
	check_invariants()
	call("begin_random_play")
	local ends_at = call("now") + plan.seconds
	while call("now") < ends_at do
		call("wait", ROUND)
		check_invariants()
		act_once(endings)
	end
	call("end_random_play")
	check_invariants()
	return endings
end

return { require = require_file, print = print_values, list = list, run_case = run_case, run_seed = run_seed }
