--!strict
-- Comparing values, and putting them into words. Each check gives its complaint, or nil if it has none.

local MAX_DEPTH = 6
local MAX_ENTRIES = 50
local MAX_PATH = 2000

local function is_plain_table(value: any): boolean
	return type(value) == "table" and getmetatable(value) == nil
end

local function sorted_keys(value: any): { any }
	local keys = {}
	for key in value do
		table.insert(keys, key)
	end
	table.sort(keys, function(a: any, b: any): boolean
		if type(a) == "number" and type(b) == "number" then
			return a < b
		end
		return `{type(a)} {a}` < `{type(b)} {b}`
	end)
	return keys
end

local function is_name(key: any): boolean
	return type(key) == "string" and string.match(key, "^[%a_][%w_]*$") ~= nil
end

-- As it would be written in Luau. A player or a thing goes by its name.
local function describe(value: any, depth: number?): string
	local level = depth or 0
	if type(value) == "string" then
		return (string.gsub(string.format("%q", value), "\\\n", "\\n"))
	elseif not is_plain_table(value) then
		return tostring(value)
	elseif level == MAX_DEPTH then
		return "{ ... }"
	end
	local parts = {}
	for place, key in sorted_keys(value) do
		if place > MAX_ENTRIES // (level + 1) then
			table.insert(parts, "...")
			break
		end
		local label = if key == place
			then ""
			elseif is_name(key) then `{key} = `
			else `[{describe(key, level + 1)}] = `
		table.insert(parts, label .. describe(value[key], level + 1))
	end
	return if #parts == 0 then "{}" else `\{ {table.concat(parts, ", ")} }`
end

-- The path to the first place where they differ, and what each has there.
local function difference(actual: any, expected: any, path: string): (string?, any, any)
	if actual == expected then
		return nil, nil, nil
	elseif not is_plain_table(actual) or not is_plain_table(expected) then
		return path, actual, expected
	elseif #path > MAX_PATH then
		error("these tables are too deep to compare, or hold themselves", 0)
	end
	for _, side in { expected, actual } do
		for _, key in sorted_keys(side) do
			local step = if is_name(key) then `.{key}` else `[{describe(key)}]`
			local where, found, wanted = difference(actual[key], expected[key], path .. step)
			if where then
				return where, found, wanted
			end
		end
	end
	return nil, nil, nil
end

local function equal(actual: any, expected: any): string?
	local where, found, wanted = difference(actual, expected, "")
	if not where then
		return nil
	elseif where == "" then
		return `expected {describe(expected)}, and got {describe(actual)}`
	end
	return `expected {describe(wanted)} at {where}, and got {describe(found)}`
		.. `\n  expected: {describe(expected)}\n  got:      {describe(actual)}`
end

-- A position that has no `y` is near at any height.
local function near(actual: any, expected: any, within: any): string?
	local apart: number
	if type(within) ~= "number" then
		return "`near` needs a third argument: how far apart the two may be"
	elseif type(actual) == "number" and type(expected) == "number" then
		apart = math.abs(actual - expected)
	elseif is_plain_table(actual) and is_plain_table(expected) and actual.x and expected.x then
		local rise = if actual.y and expected.y then actual.y - expected.y else 0
		apart = math.sqrt((actual.x - expected.x) ^ 2 + rise ^ 2 + (actual.z - expected.z) ^ 2)
	else
		apart = math.huge
	end
	return if apart <= within
		then nil
		else `expected {describe(expected)} to within {within}, and got {describe(actual)}`
end

local function has_text(whole: any, part: any): boolean
	return type(whole) == "string" and type(part) == "string" and string.find(whole, part, 1, true) ~= nil
end

local function contains(whole: any, part: any): string?
	if has_text(whole, part) then
		return nil
	end
	for _, entry in if is_plain_table(whole) then whole else {} do
		if has_text(entry, part) or not difference(entry, part, "") then
			return nil
		end
	end
	return `expected {describe(part)} in {describe(whole)}`
end

return { describe = describe, equal = equal, near = near, contains = contains }
