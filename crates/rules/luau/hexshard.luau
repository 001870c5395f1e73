--!strict
-- The types of what `require("@hexshard")` gives a game's scripts, for editors and type checkers.
-- Distances are in metres, times in seconds and angles in radians, from +x towards +z. Y is up.

export type Position = { x: number, y: number, z: number }
export type Hex = { q: number, r: number }
--- Counts by the names of items and blocks.
export type Items = { [string]: number }
--- Anything that JSON can hold: nil, booleans, numbers, text, lists, and tables with text keys.
export type Data = any
--- One item with data of its own. Its `id` stays with it wherever it goes, and no other item ever has it.
export type Unique = { id: number, item: string, data: Data }

export type Stance = "standing" | "crouching" | "swimming" | "climbing"
--- As `[movement]` of game.toml has them: speeds up to 18, and gravity up to 360.
export type Movement = { walk: number?, run: number?, jump: number?, gravity: number? }

--- A widget that holds others. They share one type, as Luau's checker looks into a mixed list only if a single member
--- of a union has that field.
export type Container = {
	--- "window", "hud", "label", "row" or "column".
	type: string,
	children: { Widget },
	title: string?,
	closable: boolean?,
	width: number?,
	--- The entity that a window closes without, or false for none.
	near: any,
	--- Such as "top_left", "top", "centre" or "bottom_right".
	anchor: string?,
	plate: boolean?,
	at: Position?,
	entity: any,
	range: number?,
	--- "start", "centre", "end" or "spread".
	align: string?,
}

export type Tabs = { type: string, tabs: { { title: string, children: { Widget } } } }

export type Selection = {
	--- "choice" or "list".
	type: string,
	--- Under which `on.ui` has its value.
	name: string,
	--- Each is text, or `{ value, text?, detail?, image?, item?, disabled? }`.
	options: { any },
	label: string?,
	value: string?,
	action: string?,
}

export type Leaf = {
	--- "text", "image", "bar", "button", "field", "checkbox" or "items".
	type: string,
	text: any,
	--- "title", "strong" or "small".
	style: string?,
	colour: string?,
	--- A file of images/.
	image: string?,
	item: string?,
	width: number?,
	height: number?,
	value: any,
	min: number?,
	max: number?,
	--- What `on.ui` hears.
	action: string?,
	disabled: boolean?,
	primary: boolean?,
	--- Under which `on.ui` has its value.
	name: string?,
	label: string?,
	--- "text", "number" or "integer".
	input: string?,
	placeholder: string?,
	max_length: number?,
	clears: boolean?,
	--- The entity whose items a grid shows, and the one that they can be moved to.
	of: any,
	to: any,
	items: Items?,
}

--- A string is a text.
export type Widget = Container | Tabs | Selection | Leaf | string

--- A player or a thing. One that is across a border can be looked at, hurt and healed, but not otherwise changed.
export type Entity = {
	--- The same in every hex and after every restart. Store this, and not the entity.
	id: number,
	--- "player", or the name of its kind.
	kind: (self: Entity) -> string,
	--- A player's name, or the label of a thing's kind.
	name: (self: Entity) -> string,
	--- What the HTTP API calls a player, such as "p5", whose number is not `id`. Nil for a thing.
	player_id: (self: Entity) -> string?,
	position: (self: Entity) -> Position,
	yaw: (self: Entity) -> number,
	--- Where it looks from, and the unit vector that it looks along. A thing looks level, from near its top.
	eye: (self: Entity) -> Position,
	aim: (self: Entity) -> Position,
	--- The item in a player's hand.
	held: (self: Entity) -> string?,
	--- The id of that item, if it is one with data and the player is here.
	held_unique: (self: Entity) -> number?,
	stance: (self: Entity) -> Stance,
	health: (self: Entity) -> number,
	--- Whether it is a player of this zone who has struck or taken a blow within `linger` of `[combat]`.
	is_in_combat: (self: Entity) -> boolean,
	--- Whether this zone holds it, so that it can be changed.
	is_here: (self: Entity) -> boolean,
	faction: (self: Entity) -> string?,
	set_faction: (self: Entity, faction: string?) -> (),
	--- The entity id of the player who owns a thing.
	owner: (self: Entity) -> number?,
	set_owner: (self: Entity, player: Entity?) -> (),

	--- Saved state that goes where the entity goes, and that no client sees.
	get: (self: Entity, name: string) -> Data,
	set: (self: Entity, name: string, value: Data) -> (),
	--- Saved state that clients are sent, as game.toml lists it: a whole number, a boolean or text.
	property: (self: Entity, name: string) -> any,
	set_property: (self: Entity, name: string, value: (number | boolean | string)?) -> (),
	--- Replaces all of a player's own settings, which are saved with them. Nil gives back the game's.
	set_movement: (self: Entity, movement: Movement?) -> (),
	--- These four are saved too, and nil gives back the usual. A model is one of `[models]`, or a glTF file of models/.
	set_model: (self: Entity, model: string?) -> (),
	--- Text that is drawn over it.
	set_label: (self: Entity, text: string?) -> (),
	--- What a player hears in place of the game's music. False is silence.
	set_music: (self: Entity, sound: (string | boolean)?) -> (),
	--- Plays a clip of its model once, by its name or by a role such as "attack". Only one that loops is saved.
	animate: (self: Entity, clip: string?, options: { loop: boolean? }?) -> (),

	--- A player's bag, or a thing's cargo. Counts include the items that have data.
	items: (self: Entity) -> Items,
	count: (self: Entity, item: string) -> number,
	--- How many more fit: within `stack` and `carry_limit` for a player, and its kind's `cargo` for a thing.
	room: (self: Entity, item: string) -> number,
	--- Makes items from nothing, unlike a client's Give, which is `move`. With `data` each has a copy of it as its
	--- own, and the result is the first one's id.
	give: (self: Entity, item: string, count: number, data: Data?) -> number?,
	--- Destroys items, plain ones first. Refuses if there are too few.
	take: (self: Entity, item: string, count: number) -> (),
	--- Moves plain ones first, and then others with their data. Refuses if there are too few, or there is no room.
	move: (self: Entity, item: string, count: number, to: Entity) -> (),
	--- The items that have data, or those of one name, in order of id.
	uniques: (self: Entity, item: string?) -> { Unique },
	--- A copy of the item's data. Nil unless the entity has that item.
	item_data: (self: Entity, id: number) -> Data,
	--- Up to 1,024 bytes as JSON, and not nil. This and the next two refuse unless the entity has that item.
	set_item_data: (self: Entity, id: number, data: Data) -> (),
	--- Destroys it.
	take_unique: (self: Entity, id: number) -> (),
	move_unique: (self: Entity, to: Entity, id: number) -> (),
	--- Asks for credits from the player whose request is being answered. `on.result` hears the answer.
	charge: (self: Entity, key: string, amount: number, note: Data?) -> (),
	--- For the player whose request is being answered: the items go to them, and their credits to the seller. If they
	--- cannot pay, the whole hook is undone and they are refused with "insufficient_credits".
	buy: (self: Entity, sale: Sale) -> (),

	--- Removes a thing, and destroys its cargo.
	despawn: (self: Entity) -> (),
	--- What a player rides.
	vehicle: (self: Entity) -> Entity?,
	--- The driver first.
	riders: (self: Entity) -> { Entity },

	-- These take effect once the hook's changes are saved.

	--- A player can go anywhere in the world, and a thing anywhere in this zone. A player or a thing with a mass
	--- that has no room there is put nearby. `on.travel` may refuse a player's journey to another hex.
	teleport: (self: Entity, to: Position) -> (),
	--- Sends a player to another world or owned zone, once the hook is saved and if `on.travel` allows. If that fails
	--- they stay, and `on.result` hears why, under the key "travel".
	travel: (self: Entity, to: Portal) -> (),
	--- Sends a thing that has no mass along a straight line.
	move_to: (self: Entity, to: Position, speed: number) -> (),
	--- Sends a thing that has no mass along a path, round walls and over borders. `on.arrived` or `on.blocked` hears how
	--- it went. After an entity, it keeps following until it is stopped or loses it.
	walk_to: (self: Entity, to: Position | Entity, speed: number) -> (),
	--- Ends a `walk_to` or a `move_to`.
	stop: (self: Entity) -> (),
	--- Adds to the velocity of a player on foot, a thing that has a mass, a mount, or a thing that is walking.
	push: (self: Entity, velocity: Position) -> (),
	--- Across a border too. `on.damage` is not asked.
	hurt: (self: Entity, amount: number, by: Entity?) -> (),
	heal: (self: Entity, amount: number) -> (),
	--- Brings a dead player back, anywhere in the world. With no place, `on.spawn_point` is asked. Refuses for the living.
	respawn: (self: Entity, at: Position?) -> (),
	--- Seats count from 1, which drives. Refuses if none is free.
	board: (self: Entity, vehicle: Entity, seat: number?) -> (),
	--- Refuses if there is nowhere to stand.
	dismount: (self: Entity) -> (),
	--- Shows a player a line of text.
	notice: (self: Entity, text: string) -> (),
	--- Sends a player's client an event.
	emit: (self: Entity, event: Data) -> (),
	--- Shows a player a window, a HUD part or a label, in place of what had that id. Any other widget is a HUD part.
	show: (self: Entity, id: string, widget: Widget) -> (),
	hide: (self: Entity, id: string) -> (),
	is_shown: (self: Entity, id: string) -> boolean,
	--- For this player alone.
	sound: (self: Entity, sound: string, at: Position?) -> (),
}

export type Sale = {
	--- The thing whose cargo has the items, or the player whose bag has.
	from: Entity,
	--- Who is paid, online or not: a player or their entity id. By default the owner of `from`, or `from` itself.
	seller: (Entity | number)?,
	item: string?,
	--- By default 1.
	count: number?,
	--- One item with data. With `item` too, the sale is refused unless it is one of those.
	id: number?,
	--- In credits, for all the items together.
	price: number,
}

--- What a ray or a projectile has met: an entity, or a cell and its block. `normal` points out of the face that it met.
export type Hit = { position: Position, normal: Position, entity: Entity?, cell: Position?, block: string? }

--- `name` is the weapon's or the projectile's, and `position` is where it struck.
export type Cause = {
	kind: "swing" | "weapon" | "projectile" | "blast" | "fall",
	name: string?,
	position: Position,
}

--- Stairs, panels and doors have `facing`, an angle that is rounded to a quarter turn. A slab has `upper`.
export type BlockState = { facing: number?, upper: boolean?, open: boolean? }
export type BlockOptions = { facing: number?, upper: boolean?, open: boolean?, for_zone: boolean? }

--- With `seen_by`, entities are met where that player saw them, and the player is not met.
export type RayOptions = { ignore: (Entity | { Entity })?, seen_by: Entity? }

--- How a hex looks on the map. `progress` runs from 0 to 100.
export type Mark = { owner: string?, contester: string?, progress: number?, label: string? }

--- A part of an owned zone that can be let. `id` is as the HTTP API and `on.eviction` have it, `min` and `max` are the
--- cells at its corners, and `tenant` is the entity id of whoever rents it.
export type SubZone = { id: string, name: string, min: Position, max: Position, tenant: number? }

export type Permission =
	"build"
	| "build_anywhere"
	| "invite"
	| "moderate"
	| "manage_members"
	| "manage_roles"
	| "manage_land"
	| "manage_assets"
	| "edit_zone"

--- The zone that this script runs in.
export type Zone = {
	--- Its id, which `send` takes too.
	id: () -> string,
	--- Nil in an owned zone.
	here: () -> Hex?,
	--- Where newcomers appear, here or in another hex, unless `on.spawn_point` says otherwise. Players who are
	--- sent there spread over the open ground around it.
	spawn_point: (hex: Hex?) -> Position,
	--- On top of the ground there, and of whatever stands on it, such as a tree.
	ground: (x: number, z: number) -> Position,
	--- The nearest place within 3 m where a player, or a thing of that kind and facing, has ground and room.
	find_place: (near: Position, kind: string?, yaw: number?) -> Position?,
	--- A block's name, "air", or a plain colour as "#rrggbb".
	block: (at: Position) -> string,
	block_state: (at: Position) -> BlockState,
	--- In an owned zone, a player whose request is being answered needs the right to build there, unless the
	--- script acts `for_zone`, as a door does.
	set_block: (at: Position, block: string, options: BlockOptions?) -> (),
	--- The first block or entity within a distance of up to 128 m, across borders too. It passes an entity that it starts in.
	raycast: (from: Position, direction: Position, distance: number, options: RayOptions?) -> Hit?,
	--- Fires a projectile of game.toml, once the hook's changes are saved. `by` is credited, and is not hit.
	launch: (projectile: string, from: Position, velocity: Position, by: Entity?) -> (),

	players: () -> { Entity },
	--- Players and things, or those of one kind.
	entities: (kind: string?) -> { Entity },
	--- The same within a distance, nearest first. `across_borders` adds those that neighbours hold.
	near: (
		at: Position,
		distance: number,
		kind: string?,
		options: { across_borders: boolean? }?
	) -> { Entity },
	--- Nil unless this zone holds it.
	entity: (id: number?) -> Entity?,
	--- One with a mass that has no room there is put nearby, or else above.
	spawn: (kind: string, at: Position, yaw: number?) -> Entity,

	get: (name: string) -> Data,
	set: (name: string, value: Data) -> (),
	--- Has `on.timer` run, after a restart or in an idle zone too. Replaces any timer of that name.
	after: (seconds: number, name: string, data: Data?) -> (),
	cancel: (name: string) -> (),
	--- The time left, if there is such a timer.
	timer: (name: string) -> number?,

	--- The entity id of an owned zone's owner, here or not. Nil in a hex.
	owner: () -> number?,
	--- With a cell, "build" follows the leases too. In a hex everyone may build, and nobody has another permission.
	may: (player: Entity, permission: Permission, cell: Position?) -> boolean,
	sub_zone_at: (at: Position) -> SubZone?,

	--- Reaches the other zone's `on.shipment` exactly once, with any items taken from `from`.
	send: (to: Hex | string, data: Data, from: Entity?, items: Items?) -> (),
	--- In `on.shipment`: puts all its items into an entity.
	unload: (into: Entity) -> (),
	--- Marks this hex or another. Nil clears the mark.
	mark: (mark: Mark?, hex: Hex?) -> (),
	--- As an entity's, for all who are here.
	notice: (text: string) -> (),
	emit: (event: Data) -> (),
	--- A HUD part or a label for all who are here, or come.
	show: (id: string, widget: Widget) -> (),
	hide: (id: string) -> (),
	--- One of `[sounds]`, or a file of sounds/. From a place it is heard across borders; from none, by all who are here.
	sound: (sound: string, at: Position?) -> (),
	--- A burst of one of `[particles]`.
	particles: (particles: string, at: Position) -> (),
}

--- A player's place on a leaderboard. `player` is their entity id, and equal scores share a rank.
export type Row = { rank: number, player: number, name: string, score: number }

--- "best" keeps the higher of the amount and the score so far.
export type ScoreOptions = { mode: ("add" | "best" | "set")?, note: Data? }

export type TopOptions = {
	--- Counted from 1.
	page: number?,
	--- The id or the name of another world, whose board to read. An owned zone must give one.
	world: string?,
	--- Whose row to give as the result's `own`. If their request is being answered, the result follows them anywhere.
	player: (Entity | number)?,
	note: Data?,
}

--- What no hex owns. A change is a request, which works once for each key; `on.result` hears the answer.
export type World = {
	--- Around the middle hex: 0 in a world of one hex.
	rings: () -> number,
	centre: (hex: Hex) -> Position,
	hex_at: (at: Position) -> Hex,
	--- As it was when this hex started. Nil in an owned zone.
	info: () -> { id: string, name: string, resets: number }?,
	--- Has the world reset, once the hook is saved: all of it, or the parts given. Its players join it again.
	reset: (parts: { WorldPart }?) -> (),
	--- As this hex last heard it.
	get: (name: string) -> Data,
	set: (key: string, name: string, value: Data, note: Data?) -> (),
	--- As `set`, but refused with "changed" if the value is no longer what `get` gives.
	replace: (key: string, name: string, value: Data, note: Data?) -> (),
	add: (key: string, name: string, amount: number, note: Data?) -> (),
	--- Pays credits to a player by their entity id, wherever they are.
	pay: (key: string, player: number, amount: number, note: Data?) -> (),
	--- Adds a whole number to any player's score on one of this world's boards. The result's `value` is their `Row`.
	score: (
		key: string,
		board: string,
		player: Entity | number,
		amount: number,
		options: ScoreOptions?
	) -> (),
	--- Reads up to 100 rows, and does not use up its key. The result's `value` is a list of `Row`, highest score first.
	top: (key: string, board: string, count: number, options: TopOptions?) -> (),
	--- A line for everyone online in this world, or for one faction, once the hook's changes are saved. No hex is woken.
	--- With `from` it is that player's line: refused if they are muted, and kept from whoever has blocked them.
	broadcast: (text: string, options: { faction: string?, from: Entity? }?) -> (),
}

export type Shipment = {
	--- The sender's zone id, and its place if it is a hex.
	from: string?,
	hex: Hex?,
	data: Data,
	items: Items,
	--- It is one of this zone's own, which an operator has sent back because `from` could not take it.
	returned: boolean,
}

--- A hex has `world` and `hex`, and an owned zone `zone`. The ids are those of the HTTP API.
export type Destination = { world: string?, hex: Hex?, zone: string? }

--- `world` is an id or a name, and `zone` an owned zone's id. With no `at`, the player arrives where a join would put them.
export type Portal = { world: string?, zone: string?, at: Position?, note: Data? }

export type WorldPart = "blocks" | "things" | "values" | "players" | "scores"

export type Result = {
	key: string,
	ok: boolean,
	--- Such as "insufficient_credits", "changed" or "key_reused", and the same in words.
	error: string?,
	message: string?,
	--- Whose credits it concerns, or who asked for a `world.top` with their own row.
	player: Entity?,
	--- The world's value as it then stood, or what `world.score` or `world.top` gives.
	value: Data,
	--- For `world.top`: the row of its `player`, if they have a score.
	own: Row?,
	note: Data,
}

--- Each hook is a transaction: if it refuses, throws or overruns, all that it did is undone.
export type Hooks = {
	wake: (() -> ())?,
	sleep: (() -> ())?,
	--- Five times a second.
	tick: ((seconds: number) -> ())?,
	--- `how` is "login", "crossing" or "reload".
	join: ((player: Entity, how: string) -> ())?,
	--- `how` is "logout", "crossing" or "lost".
	leave: ((player: Entity, how: string) -> ())?,
	spawn_point: ((player: Entity) -> Position?)?,
	build: ((player: Entity, cell: Position, block: string) -> ())?,
	remove: ((player: Entity, cell: Position, block: string) -> ())?,
	--- Before the items of a player's gift have moved. `id` is given if they chose one item that has data.
	give: ((from: Entity, to: Entity, item: string, count: number, id: number?) -> ())?,
	--- Before a player leaves for another zone, by a join or by `teleport`.
	travel: ((player: Entity, to: Destination) -> ())?,
	--- `action` is "primary", "secondary" or "reload". A weapon fires unless this refuses.
	use: ((player: Entity, item: string, action: string) -> ())?,
	--- If this refuses, the projectile does no harm. One that bursts in the air has hit no entity and no cell.
	impact: ((hit: Hit, projectile: string, by: Entity?) -> ())?,
	--- Damage has broken a block. If this refuses, it stays.
	shatter: ((cell: Position, block: string, by: Entity?) -> ())?,
	--- A player opens or shuts a door.
	open: ((player: Entity, cell: Position, open: boolean) -> ())?,
	--- Returns the damage done. For harm that nobody did, such as a fall, `by` is the victim.
	damage: ((victim: Entity, by: Entity, amount: number, cause: Cause) -> number?)?,
	death: ((victim: Entity, by: Entity?) -> ())?,
	--- A thing has come to where it was walking, or has caught up with what it follows.
	arrived: ((thing: Entity) -> ())?,
	--- A thing can get no nearer to where it was walking.
	blocked: ((thing: Entity) -> ())?,
	--- `channel` is "world", "faction" or "group", or nil for a line said aloud. Returns what is said instead: "" for nothing.
	chat: ((player: Entity, text: string, channel: string?) -> string?)?,
	interact: ((player: Entity, entity: Entity) -> ())?,
	--- `data` is whatever the client chose to send, unless it is for a command that has `arguments`: those are checked.
	message: ((player: Entity, name: string, data: Data) -> ())?,
	--- A player has used a widget that is on offer. `values` has each input's value by its name. After a move between
	--- grids it has `item`, `count`, `from`, `to` and perhaps `id`. Closing a window is the action "close".
	ui: ((player: Entity, id: string, action: string, values: { [string]: any }) -> ())?,
	--- A player says that they are stuck. Returns where to put them; with no place they die, and respawn.
	rescue: ((player: Entity) -> Position?)?,
	--- Returns their priority in the border's queue.
	crossing: ((player: Entity, to: Hex) -> number?)?,
	timer: ((name: string, data: Data) -> ())?,
	shipment: ((shipment: Shipment) -> ())?,
	result: ((result: Result) -> ())?,
	world_changed: ((name: string) -> ())?,
	--- With the tenant's entity id.
	eviction: ((sub_zone: string, tenant: number) -> ())?,
	--- `what` is "player", "thing", "hex", "world", "timer", "item", "shipment" or "note". Returns the new data.
	migrate: ((what: string, name: string?, data: Data, from_version: number) -> Data)?,
}

export type Hexshard = {
	on: Hooks,
	hex: Zone,
	world: World,
	--- The `[settings]` of game.toml.
	settings: { [string]: any },
	--- The factions' names, in the order of their ids.
	factions: { string },
	--- Ends the hook, undoes it, and tells the player why.
	refuse: (reason: string) -> never,
	--- Sends an event to the operator's webhooks that want the topic, once the hook's changes are saved.
	publish: (topic: string, data: Data) -> (),
	--- Since 1970.
	now: () -> number,
	--- In hours from 0 to 24, by `[sky]`. It is the same in every zone.
	time_of_day: () -> number,
	distance: (a: Position, b: Position) -> number,
}

return (nil :: any) :: Hexshard
