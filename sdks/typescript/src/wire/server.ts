/** What a server sends. An object's fields are read in the order written here, which is the wire's. */

import type { Refusal } from "../error.js";
import type { Hex } from "../world/hex.js";
import type { Body, Movement } from "../world/movement.js";
import type { Vec3 } from "../world/space.js";
import { type Adjust, adjust, type Mechanics, mechanics } from "./mechanics.js";
import { malformed, Reader } from "./reader.js";

export interface Welcome {
  kind: "welcome";
  version: number;
  serverId: string;
  zoneId: string;
  node: string;
  entity: number;
  epoch: number;
  isOwner: boolean;
  canBuild: boolean;
  canModerate: boolean;
  /** Undefined in an owned zone. */
  place: { hex: Hex; radiusM: number; rings: number } | undefined;
  movement: Movement;
  passable: number[];
  buildReachMm: number;
  maxHealth: number;
}

/** A box of an owned zone that is let out. Both corners are inside it. */
export interface SubZone {
  readonly id: string;
  readonly name: string;
  readonly min: Vec3;
  readonly max: Vec3;
  readonly isLeased: boolean;
  /** Whether this player may build in it. */
  readonly mayBuild: boolean;
}

export interface Terms {
  kind: "terms";
  isOwner: boolean;
  canBuild: boolean;
  canModerate: boolean;
  movement: Movement;
  pvp: boolean;
  subZones: SubZone[];
}

export interface Tick {
  kind: "tick";
  number: number;
  periodMs: number;
  keyAge: number;
  isKey: boolean;
}

export interface You {
  kind: "you";
  lastInput: number;
  body: Body;
  openEdges: number;
  health: number;
  warps: number;
  ride: Ride | undefined;
  /** What the player is driving, after the same input. */
  driven: { kind: number; body: Body } | undefined;
}

/** A player's seat in a vehicle. Seat 0 drives. */
export interface Ride {
  /** Its entity's id. */
  readonly vehicle: number;
  readonly seat: number;
}

/** A map holds counts by item id. */
export type PropertyValue = number | string | boolean | ReadonlyMap<number, number>;

export interface Describe {
  kind: "describe";
  entity: number;
  entityKind: number;
  parent: number | undefined;
  /** Undefined removes a property. */
  properties: [key: number, value: PropertyValue | undefined][];
}

/** Centimetres, and 256ths of a turn. */
export interface Pose extends Vec3 {
  readonly yaw: number;
}

export interface Entry {
  readonly entity: number;
  readonly pose: Pose;
  readonly driftX: number;
  readonly driftZ: number;
}

export interface Motion {
  kind: "motion";
  page: number;
  deltas: Uint8Array;
}

export type PageMessage =
  | { kind: "snapshot"; page: number; entries: Entry[] }
  | { kind: "key"; page: number; removed: Uint8Array; deltas: Uint8Array; added: Entry[] }
  | Motion
  | { kind: "forget"; page: number };

export type ChunkMessage =
  | { kind: "edits"; hex: Hex; chunk: Vec3; version: number; cells: [index: number, block: number][] }
  | { kind: "version"; hex: Hex; chunk: Vec3; version: number };

export interface UniqueEntry {
  id: number;
  item: number;
  json: string;
}

export type BagMessage =
  | { kind: "inventory"; items: [item: number, count: number][] }
  | { kind: "uniqueItems"; items: UniqueEntry[] }
  | { kind: "magazine"; item: number; rounds: number; reloadMs: number };

export type InterfaceMessage =
  | { kind: "show"; id: string; json: string; shared: boolean }
  | { kind: "hide"; id: string; shared: boolean }
  | { kind: "contents"; entity: number; items: [item: number, count: number][]; unique: UniqueEntry[] };

/** `channel` is undefined for a line said aloud, a whisper and an ordinary notice. */
export type TextMessage =
  | {
      kind: "chat";
      entity: number;
      name: string;
      text: string;
      whisper: boolean;
      channel: string | undefined;
    }
  | { kind: "notice"; text: string; channel: string | undefined };

/** A projectile as it is now, in millimetres and seconds. */
export interface Flight {
  kind: "projectile";
  id: number;
  projectileKind: number;
  position: Vec3;
  velocity: Vec3;
  gravity: number;
}

export type BorderState =
  | { state: "far" }
  | { state: "open"; serverId: string; url: string; token: string }
  | { state: "shut"; reason: Refusal; place: number };

export type ServerMessage =
  | { kind: "close"; refusal: Refusal }
  | Welcome
  | Tick
  | You
  | Describe
  | PageMessage
  | ChunkMessage
  | { kind: "accepted"; id: number }
  | { kind: "refused"; id: number; refusal: Refusal }
  | BagMessage
  | TextMessage
  | { kind: "swing"; attacker: number; target: number | undefined; damage: number }
  | { kind: "border"; direction: number; border: BorderState }
  | { kind: "doubt" }
  | { kind: "pong"; nonce: number }
  | Terms
  | { kind: "gameEvent"; json: string }
  | { kind: "gameChanged"; movement: Movement; maxHealth: number }
  | { kind: "mechanics"; mechanics: Mechanics }
  | Adjust
  | { kind: "used"; entity: number; item: number; ends: Vec3[] }
  | { kind: "hurt"; victim: number; by: number | undefined; damage: number }
  | Flight
  | { kind: "impact"; id: number; projectileKind: number; position: Vec3 }
  | { kind: "digging"; entity: number; cell: Vec3; leftMs: number }
  | { kind: "cracked"; cell: Vec3; leftPercent: number }
  | InterfaceMessage
  | { kind: "sound"; name: string; position: Vec3 | undefined }
  | { kind: "particles"; name: string; position: Vec3 }
  | { kind: "animate"; entity: number; name: string }
  | { kind: "clock"; unixMs: number };

/** One tick's movement, or a share of it. */
export interface Datagram {
  /** Its `keyAge` leads back to the key before the latest. */
  tick: Tick;
  you: You | undefined;
  motions: Motion[];
}

/** By kind byte. */
const READERS: ((r: Reader) => ServerMessage)[] = [
  (r) => ({ kind: "close", refusal: refusal(r) }),
  welcome,
  (r) => ({ kind: "tick", number: r.uint(), periodMs: r.uint(), keyAge: r.u8(), isKey: r.bool() }),
  (r) => ({
    kind: "you",
    lastInput: r.uint(),
    body: body(r),
    openEdges: r.u8(),
    health: r.uint(),
    warps: r.u8(),
    ride: r.bool() ? { vehicle: r.uint(), seat: r.u8() } : undefined,
    driven: r.trailing(() => (r.bool() ? { kind: r.uint(), body: body(r) } : undefined)),
  }),
  (r) => ({
    kind: "describe",
    entity: r.uint(),
    entityKind: r.uint(),
    parent: r.optionalUint(),
    properties: r.list(() => [r.uint(), propertyValue(r)]),
  }),
  (r) => ({ kind: "snapshot", page: r.uint(), entries: entries(r) }),
  (r) => ({ kind: "key", page: r.uint(), removed: r.bytes(), deltas: r.bytes(), added: entries(r) }),
  (r) => ({ kind: "motion", page: r.uint(), deltas: r.bytes() }),
  (r) => ({ kind: "forget", page: r.uint() }),
  (r) => ({ kind: "edits", hex: r.hex(), chunk: r.vec3(), version: r.uint(), cells: pairs(r) }),
  (r) => ({ kind: "version", hex: r.hex(), chunk: r.vec3(), version: r.uint() }),
  (r) => ({ kind: "accepted", id: r.uint() }),
  (r) => ({ kind: "refused", id: r.uint(), refusal: refusal(r) }),
  (r) => ({ kind: "inventory", items: pairs(r) }),
  (r) => ({
    kind: "chat",
    entity: r.uint(),
    name: r.text(),
    text: r.text(),
    whisper: r.bool(),
    channel: channel(r),
  }),
  (r) => ({ kind: "swing", attacker: r.uint(), target: r.optionalUint(), damage: r.uint() }),
  (r) => ({ kind: "border", direction: direction(r), border: border(r) }),
  () => ({ kind: "doubt" }),
  (r) => ({ kind: "pong", nonce: r.uint() }),
  (r) => ({ kind: "notice", text: r.text(), channel: channel(r) }),
  terms,
  (r) => ({ kind: "gameEvent", json: r.text() }),
  (r) => ({ kind: "gameChanged", movement: movement(r), maxHealth: r.uint() }),
  (r) => ({ kind: "mechanics", mechanics: mechanics(r) }),
  adjust,
  (r) => ({ kind: "magazine", item: r.uint(), rounds: r.uint(), reloadMs: r.uint() }),
  (r) => ({ kind: "used", entity: r.uint(), item: r.uint(), ends: r.list(() => r.vec3()) }),
  (r) => ({ kind: "hurt", victim: r.uint(), by: r.optionalUint(), damage: r.uint() }),
  (r) => ({
    kind: "projectile",
    id: r.uint(),
    projectileKind: r.uint(),
    position: r.vec3(),
    velocity: r.vec3(),
    gravity: r.uint(),
  }),
  (r) => ({ kind: "impact", id: r.uint(), projectileKind: r.uint(), position: r.vec3() }),
  (r) => ({ kind: "digging", entity: r.uint(), cell: r.vec3(), leftMs: r.uint() }),
  (r) => ({ kind: "cracked", cell: r.vec3(), leftPercent: r.u8() }),
  (r) => ({ kind: "uniqueItems", items: uniqueEntries(r) }),
  (r) => ({ kind: "show", id: r.text(), json: r.text(), shared: r.bool() }),
  (r) => ({ kind: "hide", id: r.text(), shared: r.bool() }),
  (r) => ({ kind: "contents", entity: r.uint(), items: pairs(r), unique: uniqueEntries(r) }),
  (r) => ({ kind: "sound", name: r.text(), position: r.bool() ? r.vec3() : undefined }),
  (r) => ({ kind: "particles", name: r.text(), position: r.vec3() }),
  (r) => ({ kind: "animate", entity: r.uint(), name: r.text() }),
  (r) => ({ kind: "clock", unixMs: r.uint() }),
];

/** Skips kinds, and trailing fields, from later versions. */
export function decodeFrame(frame: Uint8Array): ServerMessage[] {
  const messages = [];
  for (const reader = new Reader(frame); !reader.isDone;) {
    const fields = new Reader(reader.bytes());
    const read = READERS.at(fields.u8());
    if (read) messages.push(read(fields));
  }
  return messages;
}

export function decodeDatagram(datagram: Uint8Array): Datagram {
  const messages = decodeFrame(datagram);
  const tick = messages.at(0);
  if (tick?.kind !== "tick") throw malformed("a datagram does not open with its tick");
  const you = messages.find((message) => message.kind === "you");
  return { tick, you, motions: messages.filter((message) => message.kind === "motion") };
}

function welcome(r: Reader): Welcome {
  return {
    kind: "welcome",
    version: r.uint(),
    serverId: r.text(),
    zoneId: r.text(),
    node: r.text(),
    entity: r.uint(),
    epoch: r.uint(),
    isOwner: r.bool(),
    canBuild: r.bool(),
    canModerate: r.bool(),
    place: r.bool() ? { hex: r.hex(), radiusM: r.uint(), rings: r.uint() } : undefined,
    movement: movement(r),
    passable: r.list(() => r.uint()),
    buildReachMm: r.uint(),
    maxHealth: r.uint(),
  };
}

function terms(r: Reader): Terms {
  return {
    kind: "terms",
    isOwner: r.bool(),
    canBuild: r.bool(),
    canModerate: r.bool(),
    movement: movement(r),
    pvp: r.bool(),
    subZones: r.list(() => ({
      id: r.text(),
      name: r.text(),
      min: r.vec3(),
      max: r.vec3(),
      isLeased: r.bool(),
      mayBuild: r.bool(),
    })),
  };
}

function movement(r: Reader): Movement {
  return {
    walkSpeed: r.uint(),
    runSpeed: r.uint(),
    jumpSpeed: r.uint(),
    gravity: r.uint(),
    groundAcceleration: r.uint(),
    airAcceleration: r.uint(),
    flight: r.bool(),
    bounds: r.bool() ? r.size() : undefined,
  };
}

function refusal(r: Reader): Refusal {
  return { code: r.text(), message: r.text() };
}

function channel(r: Reader): string | undefined {
  return r.trailing(() => r.text()) || undefined;
}

function body(r: Reader): Body {
  return { position: r.vec3(), velocity: r.vec3(), yaw: r.uint(), grounded: r.bool() };
}

function pairs(r: Reader): [number, number][] {
  return r.list(() => [r.uint(), r.uint()]);
}

function uniqueEntries(r: Reader): UniqueEntry[] {
  return r.list(() => ({ id: r.uint(), item: r.uint(), json: r.text() }));
}

function entries(r: Reader): Entry[] {
  return r.list(() => ({
    entity: r.uint(),
    pose: { ...r.vec3(), yaw: r.u8() },
    driftX: r.int(),
    driftZ: r.int(),
  }));
}

function propertyValue(r: Reader): PropertyValue | undefined {
  const variant = r.uint();
  if (variant === 0) return r.wideInt();
  if (variant === 1) return r.text();
  if (variant === 2) return undefined;
  if (variant === 3) return r.bool();
  if (variant === 4) return new Map(pairs(r));
  throw malformed(`a property of type ${variant}`);
}

function direction(r: Reader): number {
  const edge = r.u8();
  if (edge > 5) throw malformed(`a border in direction ${edge}`);
  return edge;
}

function border(r: Reader): BorderState {
  const variant = r.uint();
  if (variant === 0) return { state: "far" };
  if (variant === 1) return { state: "open", serverId: r.text(), url: r.text(), token: r.text() };
  if (variant === 2) return { state: "shut", reason: refusal(r), place: r.uint() };
  throw malformed(`a border in state ${variant}`);
}
