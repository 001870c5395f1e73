--!strict
-- Replacements for the built-in functions of which one call could outlast a hook's budget.
--
-- Luau can interrupt only at a call, a return, a turn of a loop or a step of a pattern match. So each function here
-- hands ordinary and wrong arguments straight to the original, and for costly ones does one of three things:
--   * It does the work in Luau, or in slices.
--   * It rehearses: it goes through the costly part once in slices. If the budget outlasts that, the call is short too.
--   * It reports an overrun at once, where the size of an argument shows that there would be one.

type Host = {
	-- The first place of `part` in `text`, from a place on, in linear time.
	search: (text: string, part: string, from: number) -> number?,
	-- Whether it has `__eq`, which `__metatable` would hide from `getmetatable`.
	has_equality: (any) -> boolean,
	-- Whether this much work is within the whole budget of the running hook.
	fits: (nanoseconds: number) -> boolean,
	-- Stops the running hook as an overrun.
	overrun: () -> (),
}
type Any = (...any) -> ...any

local host: Host = ...

local info = debug.info
local byte, find, format: Any, gsub: Any, split: Any, sub =
	string.byte, string.find :: Any, string.format, string.gsub, string.split, string.sub
local concat: Any, find_value: Any, move: Any, sort: Any = table.concat, table.find, table.move, table.sort
local rawget, rawlen, rawset, select, tonumber, type = rawget, rawlen, rawset, select, tonumber, type

-- One call may compare this many bytes, or handle this many values, unwatched. Each is some milliseconds of work.
local MAX_COMPARISONS = 2 ^ 22
local MAX_VALUES = 2 ^ 15
local MAX_SPLIT_BYTES = 2 ^ 17
-- It may parse this many numerals of any length, or rehash a table this many times.
local MAX_SLOW_STEPS = 4
local MAX_FORMAT_ITEMS = 256
local SHORT_TEXT_BYTES = 1024
local SHORT_LIST_VALUES = 1024
local REHEARSAL_SLICE_BYTES = 256
-- About what a byte of a `pack` format or of a replacement takes, and what a number takes to sort.
local DIRECTIVE_NANOSECONDS = 10
local SORT_NANOSECONDS = 80
local MAX_INTEGER = 2 ^ 31 - 1
local SPECIALS = { "^", "$", "*", "+", "?", ".", "(", "[", "%", "-" }
local PERCENT, CARET, CLOSING_BRACKET = byte("%^]", 1, 3)

local strings, tables = {}, {}

-- An argument as a built-in function reads it, or nil if it would refuse it.
local function as_text(value: any): string?
	return if type(value) == "string" then value elseif type(value) == "number" then tostring(value) else nil
end

local function as_integer(value: any): number?
	local number = tonumber(value)
	if number == nil then
		return nil
	end
	return if math.abs(number) <= MAX_INTEGER then (math.modf(number)) else -MAX_INTEGER - 1
end

-- A built-in function that is called by another meets no interrupt, unless Luau code stands between them.
local function interruptible(callback: any): any
	if type(callback) ~= "function" or info(callback, "s") ~= "[C]" then
		return callback
	end
	return function(...: any): ...any
		return callback(...)
	end
end

-- Patterns

-- Luau matches all of a `[set]*` in one step, and reads the set again for each byte. This walks every long run.
local function rehearse_class(text: string, class: string)
	local stride = math.max(MAX_COMPARISONS // #class, 1)
	local slice, run = math.min(stride, REHEARSAL_SLICE_BYTES), "^" .. class .. "*"
	local at = 1
	while at <= #text do
		local _, length = find(sub(text, at, at + slice - 1), run)
		at += if length == slice then slice else stride
	end
end

-- The place after the set that opens at `at`, or nil if it never closes.
local function after_set(pattern: string, at: number): number?
	at += if byte(pattern, at + 1) == CARET then 2 else 1
	repeat
		if at > #pattern then
			return nil
		end
		at += if byte(pattern, at) == PERCENT then 2 else 1
	until byte(pattern, at) == CLOSING_BRACKET
	return at + 1
end

local function rehearse_pattern(given_text: any, given_pattern: any)
	local text, pattern = as_text(given_text), as_text(given_pattern)
	if not text or not pattern or #text * #pattern <= MAX_COMPARISONS then
		return
	end
	local at = find(pattern, "[%%[]")
	while at do
		local escaped = if byte(pattern, at) == PERCENT then sub(pattern, at + 1, at + 1) else nil
		local after = if escaped == "b" then at + 4 elseif escaped then at + 2 else after_set(pattern, at)
		if not after then
			return
		end
		local is_class = not escaped or find(escaped, "[^%Abf]")
		if is_class and find(pattern, "^[*+]", after) then
			rehearse_class(text, sub(pattern, at, after - 1))
		end
		at = find(pattern, "[%%[]", after)
	end
end

local function matcher(original: Any): Any
	return function(...: any): ...any
		local text, pattern = ...
		if type(text) ~= "string" or type(pattern) ~= "string" or #text * #pattern > MAX_COMPARISONS then
			rehearse_pattern(text, pattern)
		end
		return original(...)
	end
end

strings.match, strings.gmatch = matcher(string.match), matcher(string.gmatch)

local function has_specials(pattern: string): boolean
	for _, special in SPECIALS do
		if find(pattern, special, 1, true) then
			return true
		end
	end
	return false
end

function strings.find(...: any): ...any
	local text, part, from, is_plain = ...
	if type(text) == "string" and type(part) == "string" and #text * #part <= MAX_COMPARISONS then
		return find(...)
	end
	text, part = as_text(text), as_text(part)
	if not text or not part then
		return find(...)
	elseif not is_plain and has_specials(part) then
		rehearse_pattern(text, part)
		return find(...)
	end
	-- The empty string is found wherever the search begins.
	local first = find(text, "", from, true)
	first = first and host.search(text, part, first)
	if first then
		return first, first + #part - 1
	end
	return nil
end

local function check_directives(text: string)
	if not host.fits(#text * DIRECTIVE_NANOSECONDS) then
		host.overrun()
	end
end

function strings.gsub(...: any): ...any
	local text, pattern, replacement = ...
	if type(text) ~= "string" or type(pattern) ~= "string" or #text * #pattern > MAX_COMPARISONS then
		rehearse_pattern(text, pattern)
	end
	if
		type(replacement) == "string"
		and #replacement > SHORT_TEXT_BYTES
		and find(replacement, "%", 1, true)
	then
		check_directives(replacement)
	end
	return gsub(...)
end

function strings.split(...: any): { string }
	local given_text, given_separator = ...
	local text, separator =
		as_text(given_text), if given_separator == nil then "," else as_text(given_separator)
	if not text or not separator or (#text <= MAX_SPLIT_BYTES and #text * #separator <= MAX_COMPARISONS) then
		return split(...)
	end
	local pieces, from = {}, 1
	if separator == "" then
		for at = 1, #text do
			pieces[at] = sub(text, at, at)
		end
		return pieces
	end
	local is_cheap = #text * #separator <= MAX_COMPARISONS
	repeat
		local at = if is_cheap then find(text, separator, from, true) else host.search(text, separator, from)
		table.insert(pieces, sub(text, from, if at then at - 1 else -1))
		from = (at or 0) + #separator
	until not at
	return pieces
end

-- Functions of any number of values. Each value may be text that has to be parsed as a number.

local function variadic(original: Any): Any
	return function(...: any): ...any
		local count = select("#", ...)
		if count > MAX_SLOW_STEPS then
			for place = 1, count do
				local value = select(place, ...)
				if type(value) == "string" then
					local _ = tonumber(value)
				end
			end
		end
		return original(...)
	end
end

local function packer(original: Any): Any
	return function(...: any): ...any
		local layout = ...
		if type(layout) == "string" and #layout > SHORT_TEXT_BYTES then
			check_directives(layout)
		end
		return original(...)
	end
end

strings.char, strings.pack = variadic(string.char), packer(variadic(string.pack))
strings.packsize, strings.unpack = packer(string.packsize), packer(string.unpack)

-- A table's `__tostring` may be a slow built-in function.
local function has_slow_item(...: any): boolean
	for place = 1, select("#", ...) do
		local value = select(place, ...)
		if type(value) == "table" or (type(value) == "string" and #value > SHORT_TEXT_BYTES) then
			return true
		end
	end
	return false
end

local function format_by_item(layout: string, ...: any): string
	local values, used = table.pack(...), 0
	local function format_item(item: string): string
		if item == "%%" then
			return "%"
		end
		used += 1
		local is_done, result = pcall(format, item, table.unpack(values, used, math.min(used, values.n)))
		if is_done then
			return result
		elseif type(result) ~= "string" then
			error(result)
		end
		-- Alone, the item was argument 2.
		error(gsub(result, "^(%a+ argument #)2", `%1{used + 1}`), 0)
	end
	return (gsub(layout, "%%[-+ #0-9.]*.?", format_item))
end

function strings.format(...: any): string
	local items = select("#", ...) - 1
	if
		items > MAX_SLOW_STEPS
		and type((...)) == "string"
		and (items > MAX_FORMAT_ITEMS or has_slow_item(...))
	then
		return format_by_item(...)
	end
	return format(...)
end

-- Tables

function tables.concat(...: any): string
	local list, separator, from, to = ...
	if type(list) ~= "table" or (from == nil and to == nil and rawlen(list) <= MAX_VALUES) then
		return concat(...)
	end
	local first = if from == nil then 1 else as_integer(from)
	local last = if to == nil then rawlen(list) else as_integer(to)
	if not first or not last or last - first < MAX_VALUES then
		return concat(...)
	end
	local slices = {}
	for at = first, last, MAX_VALUES do
		table.insert(slices, concat(list, separator, at, math.min(at + MAX_VALUES - 1, last)))
	end
	return concat(slices, separator)
end

function tables.find(...: any): number?
	local list, value, from = ...
	local has_metatable = type(value) == "table" and getmetatable(value) ~= nil
	if not has_metatable or type(list) ~= "table" or not host.has_equality(value) then
		return find_value(...)
	end
	-- This throws if `from` is wrong.
	find_value({}, value, from)
	local place = as_integer(from) or 1
	while rawget(list, place) ~= nil do
		if value == rawget(list, place) then
			return place
		end
		place += 1
	end
	return nil
end

local function visitor(original: Any): Any
	return function(...: any): ...any
		local list, visit = ...
		if type(visit) ~= "function" then
			return original(...)
		end
		return original(list, interruptible(visit))
	end
end

-- selene: allow(deprecated)
tables.foreach, tables.foreachi = visitor(table.foreach), visitor(table.foreachi)

-- Each nil that is moved to the hash part of a long list can rehash all of it. Luau's flag `LuauTableMoveTimeoutFix`
-- does not prevent that, as it applies only to a range of over twice the table's size.
function tables.move(...: any): any
	local source, from, to, onto, given_target = ...
	local target = if given_target == nil then source else given_target
	if type(source) ~= "table" or type(target) ~= "table" then
		return move(...)
	end
	-- For a range that adjoins the list, the original grows the array part once, and memory bounds that.
	if type(onto) == "number" and onto >= 1 and onto <= rawlen(target) + 1 then
		return move(...)
	end
	local first, last, start = as_integer(from), as_integer(to), as_integer(onto)
	if not (first and last and start) then
		return move(...)
	end
	local count = last - first + 1
	local is_refused = count > MAX_INTEGER or start + count - 1 > MAX_INTEGER
	if count <= MAX_SLOW_STEPS or is_refused then
		return move(source, first, last, start, target)
	end
	local is_backwards = rawequal(source, target) and start > first and start <= last
	for step = 0, count - 1 do
		local offset = if is_backwards then count - 1 - step else step
		rawset(target, start + offset, rawget(source, first + offset))
	end
	return target
end

local function is_quick_to_sort(list: { any }): boolean
	local count = rawlen(list)
	local weight = count
	for place = 1, count do
		local value = rawget(list, place)
		if type(value) == "string" then
			weight += 2 + #value / 100
		elseif type(value) ~= "number" then
			return false
		end
	end
	return weight <= SHORT_LIST_VALUES or host.fits(weight * SORT_NANOSECONDS)
end

local function is_less(a: any, b: any): boolean
	return a < b
end

function tables.sort(...: any)
	local list, comes_first = ...
	if type(list) ~= "table" then
		sort(...)
	elseif comes_first == nil and not is_quick_to_sort(list) then
		sort(list, is_less)
	else
		sort(list, interruptible(comes_first))
	end
end

-- By library. Luau calls those of `math` and `bit32` only when its inline forms meet something other than numbers.
return {
	string = strings,
	table = tables,
	utf8 = { char = variadic(utf8.char) },
	math = { max = variadic(math.max), min = variadic(math.min) },
	bit32 = {
		band = variadic(bit32.band),
		bor = variadic(bit32.bor),
		btest = variadic(bit32.btest),
		bxor = variadic(bit32.bxor),
	},
}
