--!strict
-- Loads test files, and runs the cases and the seeds that they declare.

type Host = {
	seed: number,
	assertions: { describe: (any) -> string },
	-- Ends the test at the line that is running, whatever catches the error.
	fail: (message: string) -> never,
	-- The file that a path names, from the one that is running.
	find: (path: string) -> string,
	load: (file: string) -> () -> any,
	-- The outermost line of a test file that is running.
	place: () -> (string, number),
}
-- What `library.luau` returns.
type Library = {
	test: { [string]: any },
	-- Calls a function of the host's. `call` fails the test while files are loading, and `call_host` does not.
	call: (name: string, ...any) -> any,
	call_host: (name: string, ...any) -> any,
	check_function: (caller: string, value: any) -> (),
	run_strictly: (context: string, run: (...any) -> ...any, ...any) -> any,
	run_forgivingly: (context: string, run: (...any) -> ...any, ...any) -> any,
	is_loading: () -> boolean,
	end_loading: () -> (),
	-- Freezes the library. An unknown name in it then fails the test, with a suggestion.
	seal: () -> (),
}
type Declared = { name: string, file: string, line: number, run: (...any) -> ...any }

local host: Host, library: Library = ...
local describe, test, call = host.assertions.describe, library.test, library.call

local RANDOM_PLAYERS = { "Ann", "Bob", "Cat", "Dan", "Eve", "Fay" }
local RANDOM_CREDITS = 100
-- The seconds of random play between two checks, each of which is followed by one of the tests' actions.
local ROUND = 0.5

-- What a file declares as it loads.

local declared: { [string]: { Declared } } = { case = {}, setup = {}, action = {}, invariant = {} }
local loading_file = ""

for sort, list in declared do
	test[sort] = function(name: any, run: any)
		if not library.is_loading() then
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
		library.check_function(sort, run)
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
	library.call_host("source", good, options)
end

library.seal()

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
	library.call_host("print", if utf8.len(text) then text else (string.gsub(text, "[\128-\255]", "?")))
end

-- What the host runs.

local function load_files(files: { string })
	math.randomseed(host.seed)
	for _, file in files do
		library.run_strictly("", load_file, file)
	end
	library.end_loading()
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
			local result = library.run_strictly("", case.run)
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
		local holds = library.run_strictly(context, invariant.run)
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
		library.run_strictly("", setup.run)
	end
	if #test.players() == 0 then
		for _, name in RANDOM_PLAYERS do
			library.run_strictly("", test.player, name, { credits = RANDOM_CREDITS })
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
		local setback = library.run_forgivingly(`in the action {describe(action.name)}: `, action.run, actor)
		if endings[action.name] ~= true then
			endings[action.name] = if setback then tostring(setback) else true
		end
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
