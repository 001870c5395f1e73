--!strict
-- Calls each built-in function that the sandbox replaces, with short, long and wrong arguments, and lists the outcomes.

local outcomes = {}

-- A checksum stands for whatever is long.
local function digest(value: any): string
	if type(value) == "table" then
		local sum = 0
		for key, entry in value do
			local text = `{key}={digest(entry)}`
			sum += (#text + text:byte(-1) * 31) * (tonumber(key) or 7)
		end
		return `\{{sum}}`
	elseif type(value) == "string" and #value > 20 then
		local sum = 0
		for at = 1, #value, 1 + #value // 500 do
			sum = (sum * 31 + value:byte(at)) % 1e9
		end
		return `{#value}#{sum}`
	end
	return tostring(value)
end

local function note(call: any, ...: any)
	local results = table.pack(pcall(call, ...))
	local words = {}
	for place = 2, math.min(results.n, 6) do
		words[place - 1] = if results[1]
			then digest(results[place])
			else results[2]:gsub("^[%w/.]+:%d+: ", "")
	end
	table.insert(outcomes, table.concat(words, " "))
end

local function numbers(count: number): { number }
	local list = {}
	for place = 1, count do
		list[place] = place * 7919 % 101
	end
	return list
end

local long = string.rep("the quick, brown fox. aaa\0 ", 6000) .. "end"
for _, text in { "one, two. aaa", long, 12.5 } :: { any } do
	for _, part in { "", "aa", "end", "x.", "%a+", "\0 ", "none", 2, {} } :: { any } do
		note(string.find, text, part)
		for _, from in { 0, 7.9, "30", -4, -1e6, #long + 1, #long + 2, true } :: { any } do
			note(string.find, text, part, from, true)
		end
		note(string.find, text, part, 9, false)
	end
end
for _, text in { "a,b,,", string.rep(string.rep("-", 500) .. "aaa,", 300), 1.5 } :: { any } do
	note(string.split, text)
	for _, separator in { "aa", ",", ".", "none", 5, {} } :: { any } do
		note(string.split, text, separator)
	end
end
note(string.split, string.rep("ab", 70000), "")
for _, name in { "find", "match", "gmatch", "gsub", "split", "format", "pack", "packsize", "unpack" } do
	note((string :: any)[name])
	note((string :: any)[name], nil, nil)
end

local padding = string.rep("_", 60)
for _, pattern in
	{ "[%a_]+", "^[^,]*", "[]t]+", "%b[]*", "%f[%a]%a+", "[%]t]*h", "[a", "x[", "%", "%f", "(%s*)" }
do
	local padded = `[{padding}]*{pattern}`
	note(string.find, long, padded)
	note(string.match, long, padded, -40)
	note(string.gsub, long, padded, "<%0>", 3)
	note(function()
		return long:gmatch(padded)()
	end)
end
note(string.gsub, "ab", "(a)", string.rep("%1%%", 5000))
note(string.gsub, "ab", "%a", { a = 1 })
note(string.gsub, "ab", "%a", string.upper)

local named = setmetatable({}, {
	__tostring = function()
		return "named"
	end,
})
for _, format in
	{ "%d %5.1f %% %s %q %* %*", "%d %d %d %d %d %d", "%d%d%d%d%*%y", "%*%*%*%*%*%*%*", "%*%", "", 7 } :: { any }
do
	note(string.format, format, 1, "2.25", 3, 4, named, long)
	note(string.format, format, 1, 2, 3, 4, nil, true)
end
note(string.format, string.rep("%x,", 400), table.unpack(numbers(400)))
for _, call in
	{ math.max, math.min, bit32.band, bit32.bor, bit32.bxor, bit32.btest, string.char, utf8.char } :: { any }
do
	note(call)
	note(call, "3", 5)
	note(call, 3, "7", 15, 31, 63, "127")
	note(call, 3, 7, 15, 31, 63, "x")
end
note(string.pack, "bbbbbz", 1, "2", 3, 4, 5, "text")
note(string.packsize, "i4i8")
note(string.unpack, "bz", "\1text\0")

for _, range in
	{ { 1, 40, 3 }, { 3, 42, 1 }, { 1, 40, 51 }, { 1, 40, 60 }, { -9, 60, 55 }, { 1, 60, -5 }, { 5, 1, 99 } } :: { { any } }
do
	note(table.move, numbers(50), range[1], range[2], range[3])
	note(table.move, numbers(50), tostring(range[1]), range[2] + 0.5, range[3] - 0.5, numbers(5))
	note(table.move, numbers(50), range[1], range[2], range[3], table.freeze({}))
	note(table.move, numbers(50), range[1], range[2], range[3], false)
end
note(table.move, {}, -2e9, 2e9, 5)
note(table.move, {}, 1, 2e9, 2e9)
note(table.move, {}, 1, 100)
note(table.move, {}, "x", 100, 9)

local many = numbers(40000)
note(table.concat, many)
note(table.concat, many, ", ", "2", 39999.5)
note(table.concat, many, 0, nil, 40001)
note(table.concat, many, {})
note(table.concat, many, "", {})
note(table.concat, { "a", "b" }, nil, 2)

local ordered = {
	__lt = function(a: any, b: any)
		return a[1] < b[1]
	end,
	__eq = function(a: any, b: any)
		return a[1] == b[1]
	end,
}
local function boxes(): { any }
	local list = {}
	for place, number in numbers(30) do
		list[place] = setmetatable({ number }, ordered)
	end
	return list
end
local function sorted(list: any, ...: any): any
	table.sort(list, ...)
	return list
end
for _, list in { numbers(300), { "b", long, "a" }, boxes(), { 1, "a", 2 }, { {}, {} }, {}, 5 } :: { any } do
	note(sorted, list)
	note(sorted, list, rawequal)
	note(sorted, list, true)
end
note(sorted, table.freeze({ 2, 1 }))
for _, from in { 1, "4", 5.5, 31, 0, {} } :: { any } do
	note(table.find, boxes(), boxes()[4], from)
	note(table.find, numbers(30), numbers(4)[4], from)
end
note(table.find, boxes(), boxes()[9])
note(table.find, {})
note(table.find, nil, boxes()[1])
for _, name in { "foreach", "foreachi" } do
	note((table :: any)[name], { 5, 6 }, math.pow)
	note((table :: any)[name], { 5, 6 }, 1)
end
for _, name in { "concat", "find", "foreach", "foreachi", "move", "sort" } do
	note((table :: any)[name])
end

return outcomes
