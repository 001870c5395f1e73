/**
 * What a game sees of a session. Positions are world metres with y up, and a yaw is radians from +x
 * towards +z: a body faces `(cos yaw, 0, sin yaw)`, with its right hand at `(-sin yaw, 0, cos yaw)`.
 */

import type { BlockEvents, Blocks } from "../blocks/types.js";
import type { Character, Entity, EntityEvents, Projectile } from "../entities/types.js";
import type { Refusal } from "../error.js";
import type { ParticlesType, SoundType } from "../game/art.js";
import type { Game } from "../game/game.js";
import type { InputValues, Shown } from "../interface/widgets.js";
import type { Transport } from "../links/link.js";
import type { Status } from "../links/status.js";
import type { Held, ItemAction } from "../wire/client.js";
import type { Mechanics } from "../wire/mechanics.js";
import type { Ride, SubZone } from "../wire/server.js";
import type { Form } from "../world/form.js";
import type { Hex, HexGrid } from "../world/hex.js";
import type { Stance } from "../world/settings.js";
import type { Vec3 } from "../world/space.js";

/**
 * What the player holds down. Change the fields at any time; every step reads them.
 * For the driver of a vehicle `forward` is the throttle, `right` the wheel and `jump` the brake.
 */
export interface Controls {
  /** From -1 (back) to 1 (ahead). */
  forward: number;
  /** From -1 (left) to 1 (right). */
  right: number;
  /** Starts as the stored facing. After that only the caller changes it. */
  yaw: number;
  /** Radians upwards, within a quarter turn either way. */
  pitch: number;
  /** A press counts even if it ends before the next step. */
  jump: boolean;
  run: boolean;
  crouch: boolean;
  /** Flies where that is allowed: from -1 (down) to 1 (up), and 0 hovers. Undefined leaves it to gravity. */
  lift: number | undefined;
}

/** The player's own body, predicted. */
export interface Player extends Character {
  readonly id: number;
  readonly name: string;
  /** The feet, as of the latest step. Draw at {@link Session.renderPosition}. */
  readonly position: Vec3;
  /** Metres a second. */
  readonly velocity: Vec3;
  readonly grounded: boolean;
  /** 0 while dead. The server respawns the player, unless the game leaves that to its rules. */
  readonly health: number;
  /** 0 for none. */
  readonly group: number;
  /** A rider goes with their seat, and is predicted only while driving. */
  readonly ride: Ride | undefined;
  /** A sound's key, or "" for silence, if a script has replaced the game's music for this player. */
  readonly music: string | undefined;
}

/** The vehicle or mount that the player drives, predicted as of the latest step. Draw it at its entity's `pose`. */
export interface Driven {
  readonly entity: number;
  readonly kind: number;
  readonly position: Vec3;
  /** Metres a second. */
  readonly velocity: Vec3;
  readonly yaw: number;
  readonly grounded: boolean;
}

export interface Magazine {
  readonly item: number;
  readonly rounds: number;
  /** The time left of a reload, or 0. */
  readonly reloadMs: number;
}

/** An item that has data of its own. */
export interface UniqueItem {
  readonly id: number;
  readonly item: number;
  /** Any JSON value. Its text may be a player's own. */
  readonly data: unknown;
}

/** What a player or a thing holds. */
export interface Contents {
  /** Counts by item id. They include the unique ones. */
  readonly items: ReadonlyMap<number, number>;
  readonly uniqueItems: readonly UniqueItem[];
}

/** Since the session began. */
export interface Stats {
  /** How often a server has had the player, or what they drive, elsewhere than predicted. A warp or a change of seat is none. */
  readonly corrections: number;
  readonly largestCorrectionMm: number;
}

/** The server that holds the player, and its rules. */
interface Server {
  readonly serverId: string;
  readonly zoneId: string;
  readonly node: string;
  readonly isOwner: boolean;
  /** In an owned zone this holds outside the sub-zones: see `mayBuildAt`. */
  readonly canBuild: boolean;
  readonly canModerate: boolean;
  readonly canFly: boolean;
  /** Whether swings hurt. */
  readonly pvp: boolean;
  /** In metres. */
  readonly buildReach: number;
  readonly maxHealth: number;
}

export interface HexPlace extends Server {
  readonly kind: "hex";
  readonly worldId: string;
  readonly hex: Hex;
  readonly grid: HexGrid;
  /** The rings of hexes around the origin. Beyond the last is the world's rim. */
  readonly rings: number;
}

/** Building here takes and gives no items. */
export interface OwnedPlace extends Server {
  readonly kind: "owned";
  /** In metres, from the origin. */
  readonly size: Vec3;
  readonly subZones: readonly SubZone[];
}

export type Place = HexPlace | OwnedPlace;

/** With neither `zone` nor `world`, the default world. */
export interface Destination {
  /** A world's id. The player appears where they last stood in it. */
  world?: string;
  /** An owned zone's id, or a hex's. It goes before `world`. */
  zone?: string;
  /** With `zone`: a friend's player id, to join the instance that they are in. */
  friend?: string;
}

/** One edge of the player's hex. `place` in the queue counts from 1, and is 0 where there is no queue. */
export type Border =
  | { readonly state: "far" }
  | { readonly state: "open" }
  | { readonly state: "shut"; readonly reason: Refusal; readonly place: number };

export interface Handoff {
  readonly from: HexPlace;
  readonly to: HexPlace;
  /** From the old server's last update to the new server's first. One tick, 50 ms, is seamless. */
  readonly gapMs: number;
}

/** `"world"`, `"faction"` or a chat group's id. */
export type Channel = string;

export interface ChatLine {
  readonly entity: number;
  readonly name: string;
  readonly text: string;
  readonly whisper: boolean;
  /** Undefined for a line said aloud, and for a whisper. */
  readonly channel: Channel | undefined;
}

export interface Announcement {
  readonly text: string;
  /** Undefined unless the game's rules have broadcast it. */
  readonly channel: Channel | undefined;
}

export interface Swing {
  readonly attacker: number;
  /** Absent for a miss. */
  readonly target?: number;
  readonly damage: number;
}

/** What players in sight do with items, and what comes of it. The player's own deeds are among them. */
export interface ItemEvents {
  /** `ends` has where each ray of a hitscan shot stopped. */
  used: { readonly entity: number; readonly item: number; readonly ends: readonly Vec3[] };
  /** By anything but a bare-handed swing. */
  hurt: { readonly victim: number; readonly by: number | undefined; readonly damage: number };
  /** The end of a projectile, once for each. */
  impact: { readonly id: number; readonly kind: number; readonly position: Vec3 };
  /** The cell will be dug after this time. At 0 the digger has given up. */
  digging: { readonly entity: number; readonly cell: Vec3; readonly leftMs: number };
  /** A block has this much of its health left. It mends after 30 s with no more damage. */
  cracked: { readonly cell: Vec3; readonly leftPercent: number };
}

/** What has changed of the player's own items. */
export interface BagEvents {
  inventory: ReadonlyMap<number, number>;
  uniqueItems: readonly UniqueItem[];
  magazine: Magazine;
}

/** What has changed of the game's windows, HUD parts and labels. */
export interface InterfaceEvents {
  /** A root is new, or differs from the one with its `key`. */
  show: Shown;
  /** A root has gone. One that outlasts a crossing or a reconnect causes neither event. */
  hide: Shown;
  /** The `contents` of this entity have changed. It may be the player's own. */
  contents: number;
}

/** What a game's scripts play. */
export interface EffectEvents {
  /** Without a position it is heard alike everywhere. */
  sound: { readonly type: SoundType; readonly position: Vec3 | undefined };
  particles: { readonly type: ParticlesType; readonly position: Vec3 };
  /** To be played once. `name` is a clip's, or a key of the model's `clips`. */
  animate: { readonly entity: number; readonly name: string };
}

/** Each event's name, and what its listeners get. */
export interface SessionEvents
  extends BagEvents, BlockEvents, EffectEvents, EntityEvents, InterfaceEvents, ItemEvents {
  status: Status;
  /** After a crossing, a reconnect or travel, and when the rules or an owned zone's sub-zones change. */
  place: Place;
  /**
   * The player is in another world or owned zone: by {@link Session.travel}, through a portal, or because their world
   * has closed. The old chunks and entities have gone.
   */
  travel: { readonly from: Place; readonly to: Place };
  /** The player is back in their world after its reset. The old chunks and entities have gone. */
  reset: Place;
  /** The player has crossed a border. */
  handoff: Handoff;
  border: { readonly direction: number; readonly border: Border };
  /** A server's update has been applied: 20 times a second, in a background tab too. */
  tick: number;
  /** The player has been teleported or has respawned, to this position. */
  warp: Vec3;
  health: { readonly health: number; readonly previous: number };
  /** The player has taken a seat, changed it or left it. */
  ride: Ride | undefined;
  /** Another revision of the game is in force, or the player has arrived in a game with another `id`. */
  game: Game;
  chat: ChatLine;
  notice: string;
  /** Each `notice` again, with its channel. */
  announcement: Announcement;
  /** The game's own message, to this player or to all in the zone: any JSON value. */
  gameEvent: unknown;
  /** Anyone's blow, the player's own included. */
  swing: Swing;
  /** A request was refused. Its promise rejects too, but nobody has to await it. */
  refused: Refusal;
}

/**
 * A player in a world or an owned zone. It runs by itself, with no render loop, and hides crossings and reconnects.
 *
 * A request's promise resolves once the server has committed it, and rejects with a `HexshardError`. It
 * outlasts crossings and reconnects, and applies once. Times are those of `performance.now()`.
 */
export interface Session {
  readonly status: Status;
  /** That of the active connection, if there is one. A crossing, a reconnect or travel may change it. */
  readonly transport: Transport | undefined;
  readonly controls: Controls;
  readonly player: Player;
  readonly place: Place;
  /** That of the zone which the player is in. Another object after each `game` event. */
  readonly game: Game;
  /** By direction, 0 to 5. */
  readonly borders: readonly Border[];
  readonly blocks: Blocks;
  /** Other players and things in sight, by id. */
  readonly entities: ReadonlyMap<number, Entity>;
  /** Counts by item id. A block's item has the block's id. */
  readonly inventory: ReadonlyMap<number, number>;
  /** The smoothed round trip, once one has been measured. */
  readonly pingMs: number | undefined;
  readonly lastHandoff: Handoff | undefined;
  readonly stats: Stats;

  /** Where to draw the player's feet: between two steps, with corrections smoothed out, or in their seat. */
  renderPosition(now?: number): Vec3;
  /** Where to put a first-person camera: above {@link renderPosition}, by the stance. */
  eye(now?: number): Vec3;
  /** As of the latest step. */
  stance(): Stance;
  driven(): Driven | undefined;
  /** What the movement step needs of the game, in the wire's millimetres and steps. */
  mechanics(): Mechanics;
  /** Of the block in the cell that holds a point, or undefined if its chunk is not loaded. */
  form(point: Vec3): Form | undefined;
  /** Those in sight, flown on to that time. */
  projectiles(now?: number): Projectile[];
  /** Those of the bag's items that have data of their own. `inventory` counts them too. */
  uniqueItems(): readonly UniqueItem[];
  /** The game's windows, HUD parts and labels, oldest first. */
  shown(): readonly Shown[];
  /** Of the player, or of a thing whose items a shown grid displays. */
  contents(entity: number): Contents | undefined;
  /** In hours from midnight, by the server's clock. Undefined if the game sets neither a day's length nor an hour. */
  timeOfDay(now?: number): number | undefined;

  /** Takes an item in hand, by its id, or with undefined puts it away. It counts only while the bag has it. */
  hold(item: number | Held | undefined): void;
  held(): Held | undefined;
  /** Of the weapon in hand, once the server has told of it. */
  magazine(): Magazine | undefined;
  /** Uses the held item once, with the next step, aimed as now and at others as they are drawn now. */
  useItem(action?: ItemAction): void;
  /** Uses the held item in every step, as often as its cooldown allows, until it is set to undefined. */
  setTrigger(action: ItemAction | undefined): void;
  /** Sets the yaw and the pitch so that a shot with the next step goes through the point. */
  aimAt(point: Vec3): void;

  /** Returns a function that removes the listener. */
  on<Name extends keyof SessionEvents>(
    name: Name,
    listener: (event: SessionEvents[Name]) => void,
  ): () => void;
  /** Resolves at the first tick at which the condition holds, and rejects if the session closes first. */
  until(condition: () => unknown): Promise<void>;

  /** The block shows at once, and is taken back if the server refuses. `variantFor` chooses a shaped one's id. */
  placeBlock(cell: Vec3, block: number): Promise<void>;
  /**
   * The block goes at once, and is put back if the server refuses. One that takes time to dig stays until it is dug,
   * and later requests wait behind it.
   */
  removeBlock(cell: Vec3): Promise<void>;
  /** Each `removeBlock` that is not yet dug rejects with `cancelled`. */
  stopDigging(): void;
  /** Opens or shuts a door within 6 m. It moves at once, and moves back if the server refuses. */
  open(cell: Vec3, open: boolean): Promise<void>;
  give(entity: number, item: number, count: number): Promise<void>;
  /** `id` is a {@link UniqueItem}'s. */
  giveUnique(entity: number, id: number): Promise<void>;
  say(text: string): Promise<void>;
  whisper(name: string, text: string): Promise<void>;
  /** Reaches whoever is online in the channel, however far away. The player hears the line as they do. */
  speak(channel: Channel, text: string): Promise<void>;
  /** Players with the same number cross borders together. 0 leaves the group. */
  joinGroup(group: number): Promise<void>;
  /** Uses an entity within 6 m, as the game sees fit: it may open a crate, or seat the player in a truck. */
  interact(entity: number): Promise<void>;
  dismount(): Promise<void>;
  /** A message for the game's rules, such as one of its commands. `data` goes as JSON. */
  send(name: string, data?: unknown): Promise<void>;
  /** Sends a widget's action, with the values of all its root's inputs. Any other is refused with `not_offered`. */
  answer(shown: Pick<Shown, "id" | "shared">, action: string, values?: InputValues): Promise<void>;
  /** Asks for a closable window to be hidden. It stays among those shown until the server has done so. */
  closeWindow(shown: Pick<Shown, "id">): Promise<void>;
  /** Moves items from a window's grid to that grid's `to`. `unique` is a {@link UniqueItem}'s id. */
  moveItems(
    shown: Pick<Shown, "id">,
    grid: number,
    item: number,
    count: number,
    unique?: number,
  ): Promise<void>;
  /** Says that the player is stuck. Unless the game has its own rule, they die and respawn. */
  rescue(): Promise<void>;
  /** Strikes ahead with the next step. The `swing` event tells what it hit. */
  swing(): void;
  /**
   * Moves to another world or zone, and resolves on arrival. It may run another game, in which the player has another
   * bag. If it is refused the player plays on where they were. Requests that are unanswered on arrival reject with `closed`.
   */
  travel(destination: Destination): Promise<void>;
  /** Leaves the world. Unanswered requests reject with `closed`. */
  close(): void;
}
