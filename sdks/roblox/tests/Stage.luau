--!strict
-- What every story has: a world of its own, a game that records what it is told, and users who walk about.

local Character = require("./roblox/Character")
local Experience = require("./roblox/Experience")
local Scheduler = require("./roblox/Scheduler")

export type User = Experience.User

local STUDS = 1 / 0.28
local RADIUS = 100
local PATIENCE = 120

local Stage = { STUDS = STUDS, RADIUS = RADIUS, INRADIUS = RADIUS * math.sqrt(3) / 2, pass = Scheduler.pass }

local experience: Experience.Experience
local worldId = ""
local users = 0

function Stage.admin(path: string, body: any): any
	local method, json =
		if body then "POST" else "GET", if body and next(body) then outside.encode(body) else ""
	local status, reply =
		outside.request(method, `{outside.url}/api/{path}`, `Bearer {outside.adminKey}`, json)
	assert(status == 200, reply)
	return outside.decode(reply)
end

local function script(require: (string) -> any, game: any): any
	local Hexshard, told =
		require("init"), { arrivals = {}, waits = {}, edits = {}, lines = {}, events = {}, mail = {} }
	local function record(list: { any }): (...any) -> ()
		return function(...)
			table.insert(list, { ... })
		end
	end
	local seen: any = { Hexshard = Hexshard, told = told, placed = {} }
	Hexshard.start({
		url = outside.url .. "/",
		key = game:GetService("HttpService"):GetSecret("hexshard"),
		worldId = worldId,
		onLoad = function(_, cells)
			seen.cells = cells
		end,
		onArrival = function(player, direction)
			seen.placed[player] = { direction = direction, hold = Hexshard.visitor(player).hold }
			table.insert(told.arrivals, player)
		end,
		onWait = record(told.waits),
		onEdit = record(told.edits),
		onChat = record(told.lines),
		onEvent = record(told.events),
		onMail = record(told.mail),
	})
	return seen
end

function Stage.story(name: string, world: { [string]: any }, tell: (Experience.Experience) -> ())
	world.name, world.hosting, world.hex_radius = `Story {worldId}`, "external", RADIUS
	worldId, experience = Stage.admin("admin/worlds", world).id, Experience.new(script)
	Scheduler.reset()
	local isFine, problem = xpcall(tell, debug.traceback, experience)
	assert(isFine, `{name}: {problem}`)
end

function Stage.zoneId(q: number, r: number): string
	return `{worldId}_{q}_{r}`
end

function Stage.await(what: string, holds: () -> any)
	local deadline = Scheduler.now + PATIENCE
	while not holds() do
		assert(Scheduler.now < deadline, `gave up waiting until {what}`)
		Scheduler.pass(0.05)
	end
end

-- What the game on the user's server has seen, and its copy of the module.
function Stage.gameOf(user: User): any
	return (user.server :: Experience.Server).game
end

-- The hex that the user plays in, as "q,r", and how they were placed there.
function Stage.whereIs(user: User): (string?, any)
	local game = user.server and user.server.game
	local visitor, placed = game and game.Hexshard.visitor(user.player), game and game.placed[user.player]
	if visitor and placed and placed.hold == visitor.hold then
		return `{game.Hexshard.zone().q},{game.Hexshard.zone().r}`, placed
	end
	return nil, nil
end

function Stage.arrives(user: User, hex: string)
	Stage.await(`user {user.id} plays in hex {hex}`, function()
		return Stage.whereIs(user) == hex
	end)
end

-- Starts the game from Roblox's app. With an id, as someone who has played before.
function Stage.open(id: number?): User
	users += 1
	local user: User =
		{ id = id or 4_000_000_000 + users, server = nil, player = nil, root = nil, kickedFor = nil }
	Experience.enter(Experience.serverAt(experience, nil), user, nil)
	return user
end

-- A new user, at play in the middle hex.
function Stage.player(): User
	local user = Stage.open()
	Stage.arrives(user, "0,0")
	return user
end

-- In metres and degrees.
function Stage.stand(user: User, x: number, y: number, z: number, facing: number)
	local look = vector.create(math.cos(math.rad(facing)), 0, math.sin(math.rad(facing)))
	user.root.CFrame =
		Character.CFrame.lookAlong(vector.create(x * STUDS, y * STUDS + Character.HEIGHT, z * STUDS), look)
end

-- Gives the x and z where they now stand.
function Stage.stepOver(user: User, direction: number, metresPast: number?, facing: number?): (number, number)
	local angle, out = math.rad(-60 * direction), Stage.INRADIUS + (metresPast or 2.5)
	local x, z = out * math.cos(angle), out * math.sin(angle)
	Stage.stand(user, x, 40, z, facing or 0)
	return x, z
end

function Stage.expect(found: any, expected: any)
	local a, b = outside.encode({ found }), outside.encode({ expected })
	if a ~= b then
		error(`expected {b}, found {a}`, 2)
	end
end

function Stage.expectAt(user: User, x: number, y: number, z: number)
	local feet = (user.root.CFrame.Position - vector.create(0, Character.HEIGHT, 0)) / STUDS
	if not (vector.magnitude(feet - vector.create(x, y, z)) < 0.003) then
		error(`expected {x}, {y}, {z}, found {feet}`, 2)
	end
end

-- Runs a call that yields on the user's server, and gives its result.
function Stage.run(user: User, call: (Hexshard: any) -> any): any
	local server, results = user.server :: Experience.Server, nil
	server.task.spawn(function()
		results = { call(server.game.Hexshard) }
	end)
	Stage.await("a call returns", function()
		return results
	end)
	return (results :: any)[1]
end

return Stage
