--!strict
-- The types of what `require("@hexshard-test")` gives a game's tests, for editors and type checkers.
-- Distances are in metres and times in seconds, as in scripts. Y is up.

export type Position = { x: number, y: number, z: number }
--- With no `y` it is on the ground.
export type Spot = Position | { x: number, z: number }
export type Hex = { q: number, r: number }
--- Counts by the names of items and blocks.
export type Items = { [string]: number }
--- Anything that JSON can hold. A player or a thing in it is sent as its id.
export type Data = any
export type Unique = { id: number, item: string, data: Data }
--- `error` is a code such as "refused" or "too_far", and `message` is what the player is told.
export type Reply = { ok: boolean, error: string?, message: string? }
--- `channel` is "aloud", "whisper", "world", "faction" or a chat group's id.
export type Line = { from: string, text: string, channel: string }
export type Mark = { owner: string?, contester: string?, progress: number, label: string? }
--- Equal scores share a rank.
export type Row = { rank: number, name: string, score: number }

--- All of it is read from the store. A position and health are those that a player last saw, if one does.
export type Thing = {
	--- As scripts have it.
	id: number,
	kind: (self: Thing) -> string,
	--- Its kind and id, as the log has them.
	name: (self: Thing) -> string,
	--- The other functions fail once it is gone.
	exists: (self: Thing) -> boolean,
	position: (self: Thing) -> Position,
	--- Nil in an owned zone.
	hex: (self: Thing) -> Hex?,
	health: (self: Thing) -> number,
	faction: (self: Thing) -> string?,
	owner: (self: Thing) -> Player?,
	get: (self: Thing, name: string) -> Data,
	property: (self: Thing, name: string) -> any,
	label: (self: Thing) -> string?,
	items: (self: Thing) -> Items,
	count: (self: Thing, item: string) -> number,
	uniques: (self: Thing, item: string?) -> { Unique },
}

export type Target = Player | Thing | Spot

--- `action` is "primary", "secondary" or "reload", and `id` picks one item with data.
export type UseOptions = { at: any, action: string?, id: number? }

export type Player = {
	--- As scripts have it.
	id: number,

	-- What is stored. Their position and health are their client's while they are online.

	kind: (self: Player) -> string,
	name: (self: Player) -> string,
	is_online: (self: Player) -> boolean,
	position: (self: Player) -> Position,
	--- Nil in an owned zone.
	hex: (self: Player) -> Hex?,
	health: (self: Player) -> number,
	faction: (self: Player) -> string?,
	get: (self: Player, name: string) -> Data,
	property: (self: Player, name: string) -> any,
	label: (self: Player) -> string?,
	items: (self: Player) -> Items,
	count: (self: Player, item: string) -> number,
	uniques: (self: Player, item: string?) -> { Unique },
	credits: (self: Player) -> number,
	vehicle: (self: Player) -> Thing?,

	-- What their client has been sent. The lists are oldest first.

	notices: (self: Player) -> { string },
	chat: (self: Player) -> { Line },
	--- Those of `emit`.
	events: (self: Player) -> { Data },
	sounds: (self: Player) -> { string },
	--- Empties those four lists.
	forget: (self: Player) -> (),
	--- The window, HUD part or label of that id, as the wire has it, or nil.
	shown: (self: Player, id: string) -> Data,
	--- All its words, a line for each widget.
	text: (self: Player, id: string) -> string,
	sees: (self: Player, entity: Player | Thing) -> boolean,

	-- Each of these returns when it is done and all that it set off has settled. A refusal fails the test, unless it
	-- is inside `refused` or `together`.

	log_out: (self: Player) -> (),
	log_in: (self: Player) -> (),
	--- In a straight line, on foot or at the wheel, across borders too. They stop beside a player or a thing.
	walk_to: (self: Player, target: Target) -> (),
	--- Walks or drives into a hex next to their own.
	cross: (self: Player, hex: Hex) -> (),
	face: (self: Player, target: Target) -> (),
	--- As an operator does, so `on.travel` is not asked.
	teleport: (self: Player, to: Spot) -> (),
	--- As an operator does.
	grant: (self: Player, item: string, count: number) -> (),
	--- One of game.toml, with its arguments by name, or with any other data.
	command: (self: Player, name: string, data: Data?) -> (),
	--- Any message, as a client's own code may send.
	send: (self: Player, name: string, data: Data?) -> (),
	interact: (self: Player, entity: Player | Thing) -> (),
	build: (self: Player, at: Spot, block: string) -> (),
	dig: (self: Player, at: Position) -> (),
	--- Opens a door, or with false shuts it.
	open: (self: Player, at: Position, open: boolean?) -> (),
	give: (self: Player, to: Player, item: string, count: number) -> (),
	give_unique: (self: Player, to: Player, id: number) -> (),
	--- Aloud, or to "world", "faction" or a chat group's id.
	say: (self: Player, text: string, channel: string?) -> (),
	whisper: (self: Player, to: Player, text: string) -> (),
	--- Uses the widget that has this action. The inputs that `values` leaves out are as they are shown.
	press: (self: Player, id: string, action: string, values: { [string]: any }?) -> (),
	close: (self: Player, id: string) -> (),
	--- Out of a window's item grid, counted from 1, to where that grid leads.
	move_items: (self: Player, id: string, grid: number, item: string, count: number) -> (),
	--- Takes the item in hand, aims `at` a target, uses it once and waits out its cooldown. A refusal is a notice.
	use: (self: Player, item: string, options: UseOptions?) -> (),
	--- With a bare hand.
	strike: (self: Player, target: Target) -> (),
	dismount: (self: Player) -> (),
	rescue: (self: Player) -> (),
}

--- As a script's `travel` gave it.
export type Portal = { player: Player, world: string?, zone: string?, at: Position? }

export type PlayerOptions = {
	credits: number?,
	--- These counts take the place of those of `[starting_items]`.
	items: Items?,
	faction: string?,
	--- What a script's `get` and `property` give.
	state: { [string]: Data }?,
	properties: { [string]: any }?,
	--- Where they last logged out. Without it they are a newcomer, to `hex` if that is given.
	at: Spot?,
	hex: Hex?,
	--- In an owned zone. By default a player may build, and no more.
	owner: boolean?,
	permissions: { string }?,
}

export type WorldOptions = {
	--- "flat", the default, or "game" for the land of game.toml.
	terrain: string?,
	seed: number?,
	rings: number?,
	hex_radius: number?,
	max_players: number?,
}

--- Past `max_players` another instance starts.
export type ZoneOptions = { size: Position?, max_players: number? }

--- With no `hex`, any zone. `commit` counts those that do more than save positions, from 1 for the next.
export type CrashOptions = { hex: Hex?, commit: number? }

--- Each that is given must hold.
export type Source = {
	--- The hook that makes it, such as "timer", and the script whose line does, such as "loot".
	hook: string?,
	script: string?,
	--- In one hook.
	most: number?,
	--- What that hook must use up for each one: items, or the "credits" of the charge whose result it hears.
	costs: { [string]: number }?,
}

export type Test = {
	--- The `[settings]` of game.toml.
	settings: { [string]: any },

	-- At the top of a file.

	--- Each runs in a world of its own.
	case: (name: string, run: () -> ()) -> (),
	--- For `--seeds`. Each seed begins with one set-up, whose players then play at random.
	setup: (name: string, run: () -> ()) -> (),
	--- Something more for random players to do. A refusal only ends it.
	action: (name: string, run: (player: Player) -> ()) -> (),
	--- What must hold throughout random play. It is broken if it throws or returns false.
	invariant: (name: string, holds: () -> ...any) -> (),
	--- One way in which scripts may make an item, or pay "credits". In random play any other is a failure.
	source: (item: string, source: Source?) -> (),

	-- Setting up. The world or the owned zone comes first.

	world: (options: WorldOptions?) -> (),
	owned_zone: (options: ZoneOptions?) -> (),
	--- Gives its id.
	sub_zone: (name: string, min: Position, max: Position, tenant: Player?) -> string,
	--- Makes a player, and logs them in.
	player: (name: string, options: PlayerOptions?) -> Player,
	--- Gives its id, which `say` takes.
	chat_group: (members: { Player }) -> string,
	--- The game time that this test may play, in place of two hours. Time in which no zone runs is not counted.
	limit: (seconds: number) -> (),

	-- Time and faults.

	--- Since 1970. A test begins with the year 2030.
	now: () -> number,
	wait: (seconds: number) -> (),
	--- Gives what the function gave. It fails after `seconds`, by default 60.
	wait_until: <T>(is_so: () -> T, seconds: number?) -> T,
	--- Logs everyone out, lets the time pass with its timers, and logs them in again. A week takes a moment.
	skip: (seconds: number) -> (),
	--- Begins all that the function does in the same instant, waits for it, and gives a reply for each.
	together: (begin: () -> ()) -> { Reply },
	crash: (when: "now" | "before_commit" | "after_commit", options: CrashOptions?) -> (),
	--- From now on each portal fails with this code, such as "zone_full". With nil they are only recorded again.
	fail_portals: (code: string?) -> (),

	-- What is stored. With no hex, a function reads the owned zone or the hex where newcomers begin.

	players: () -> { Player },
	--- In every hex, or in one. Oldest first within a run of a zone.
	things: (kind: string?, hex: Hex?) -> { Thing },
	--- It fails unless there is exactly one.
	thing: (kind: string, hex: Hex?) -> Thing,
	--- In all bags, cargo and mail.
	total: (item: string) -> number,
	block: (at: Position) -> string,
	--- What `hex.get`, `hex.timer` and `world.get` give.
	value: (name: string, hex: Hex?) -> Data,
	timer: (name: string, hex: Hex?) -> number?,
	world_value: (name: string) -> Data,
	mark: (hex: Hex?) -> Mark?,
	--- A whole leaderboard, highest score first.
	scores: (board: string) -> { Row },
	--- The data of each event that was published under the topic, oldest first. One with none is `{}`.
	published: (topic: string) -> { Data },
	--- Each `travel`, and the parts of each `world.reset`. Neither is carried out.
	portals: () -> { Portal },
	resets: () -> { { string } },
	--- On top of all that is there.
	ground: (x: number, z: number) -> Position,
	centre: (hex: Hex) -> Position,
	hex_at: (at: Spot) -> Hex?,

	-- Assertions. `note` is put before the complaint.

	--- Tables are compared by their contents.
	equal: (actual: any, expected: any, note: string?) -> (),
	--- Numbers, or positions.
	near: (actual: any, expected: any, within: number, note: string?) -> (),
	--- Text within text, or a list with an entry that equals the part or has it as text within.
	contains: (whole: any, part: any, note: string?) -> (),
	--- Fails unless the function ends in a refusal, whose code is `words` or whose message has them.
	refused: (ask: () -> (), words: string?) -> Reply,
}

return (nil :: any) :: Test
