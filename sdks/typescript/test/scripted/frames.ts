/** The server's side of the wire, as far as scripts need it: writes its messages and reads the client's. */

import { ITEM_ACTIONS } from "../../src/wire/client.js";
import type { Adjust, Mechanics } from "../../src/wire/mechanics.js";
import { Reader } from "../../src/wire/reader.js";
import type { Ride, You } from "../../src/wire/server.js";
import { type CellBox, type Form, NATURES } from "../../src/world/form.js";
import type { Hex } from "../../src/world/hex.js";
import type { Body } from "../../src/world/movement.js";
import type { Vec3 } from "../../src/world/space.js";

export type Bytes = number[];
/** An entity, its position in metres and its yaw in 256ths of a turn. */
export type Listed = [entity: number, position: Vec3, yaw?: number];

const SPEEDS = {
  walkSpeed: 220,
  runSpeed: 320,
  jumpSpeed: 440,
  gravity: 60,
  groundAcceleration: 110,
  airAcceleration: 30,
};
export const MOVEMENT = { ...SPEEDS, flight: false };
export const SELF = 2;

const uint = (n: number): Bytes => (n < 128 ? [n] : [(n % 128) + 128, ...uint(Math.floor(n / 128))]);
const int = (n: number) => uint(n < 0 ? -2 * n - 1 : 2 * n);
const bytes = (content: Bytes) => [...uint(content.length), ...content];
const text = (value: string) => bytes([...new TextEncoder().encode(value)]);
const list = (items: Bytes[]) => [...uint(items.length), ...items.flat()];
const vec3 = ({ x, y, z }: Vec3) => [x, y, z].flatMap(int);
const size = ({ x, y, z }: Vec3) => [x, y, z].flatMap(uint);
const optional = (n: number | undefined) => (n === undefined ? [0] : [1, ...uint(n)]);
const bodyOf = (body: Body) => [
  ...vec3(body.position),
  ...vec3(body.velocity),
  ...uint(body.yaw),
  +body.grounded,
];
const hex = ({ q, r }: Hex) => [q, r].flatMap(int);
const refusal = (code: string) => [...text(code), ...text(`because of ${code}`)];
const message = (kind: number, ...fields: (Bytes | number)[]) => bytes([kind, ...fields.flat()]);
const entry = ([id, { x, y, z }, yaw = 0]: Listed) =>
  [uint(id), [x, y, z].flatMap((m) => int(Math.round(m * 100))), yaw, 0, 0].flat();

export const close = (code: string) => message(0, refusal(code));
/** Flight is allowed in owned zones, which are 64 m each way. */
const movement = (isOwned: boolean) => [
  ...Object.values(SPEEDS).flatMap(uint),
  ...(isOwned ? [1, 1, 64, 64, 64] : [0, 0]),
];
/** `at` is a hex of world w1, or an owned zone's id. */
export const welcome = (server: string, epoch: number, at: Hex | string) =>
  message(
    1,
    1,
    text(server),
    text(typeof at === "string" ? at : `w1_${at.q}_${at.r}`),
    text(`node of ${server}`),
    SELF,
    epoch,
    [0, 1, 0],
    typeof at === "string" ? 0 : [1, ...hex(at), 32, 2],
    movement(typeof at === "string"),
    list([[0], [12]]),
    uint(20_000),
    100,
  );
export const tick = (number: number, periodMs: number) =>
  message(2, uint(number), uint(periodMs), number % 4 || 4, +(number % 4 === 0));
/** It leads back to the key before the latest. */
export const datagramTick = (number: number) => message(2, uint(number), 50, 4 + (number % 4), 0);
export const you = (
  lastInput: number,
  body: Body,
  openEdges: number,
  health: number,
  warps: number,
  ride?: Ride,
  driven?: You["driven"],
) =>
  message(
    3,
    uint(lastInput),
    bodyOf(body),
    openEdges,
    health,
    warps,
    ride ? [1, ride.vehicle, ride.seat] : 0,
    driven ? [1, driven.kind, ...bodyOf(driven.body)] : [],
  );
/** Undefined removes a property, and pairs are items. */
type Value = number | string | undefined | [item: number, count: number][];
function value(given: Value): Bytes {
  if (typeof given === "number") return [0, ...int(given)];
  if (typeof given === "string") return [1, ...text(given)];
  return given ? [4, ...list(given.map((pair) => pair.flatMap(uint)))] : [2];
}
export const described = (id: number, kind: number, properties: Record<number, Value>, parent?: number) =>
  message(
    4,
    uint(id),
    kind,
    parent === undefined ? 0 : [1, parent],
    list(Object.entries(properties).map(([key, given]) => [Number(key), ...value(given)])),
  );
export const describe = (id: number, name: string, health: number) => described(id, 0, [name, health]);
export const snapshot = (page: number, ...entries: Listed[]) => message(5, page, list(entries.map(entry)));
export const key = (page: number, removed: number[], ...added: Listed[]) =>
  message(6, page, bytes(removed), 0, list(added.map(entry)));
export const forget = (page: number) => message(8, page);
export const edits = (part: Hex, chunk: Vec3, version: number, ...cells: [number, number][]) =>
  message(9, hex(part), vec3(chunk), version, list(cells.map((cell) => cell.flatMap(uint))));
export const version = (part: Hex, chunk: Vec3, number: number) =>
  message(10, hex(part), vec3(chunk), number);
export const accepted = (id: number) => message(11, uint(id));
export const refused = (id: number, code: string) => message(12, uint(id), refusal(code));
export const inventory = (...items: [number, number][]) =>
  message(13, list(items.map((item) => item.flatMap(uint))));
export const chat = (line: string, channel?: string) =>
  message(14, 4, text("Bo"), text(line), 0, channel === undefined ? [] : text(channel));
export const borderFar = (direction: number) => message(16, direction, 0);
export const borderOpen = (direction: number, server: string) =>
  message(16, direction, 1, text(server), text(server), text(`seat on ${server}`));
export const borderShut = (direction: number, code: string, place: number) =>
  message(16, direction, 2, refusal(code), place);
export const doubt = () => message(17);
export const pong = (nonce: number) => message(18, uint(nonce));
/** A visitor's, with one sub-zone that they may build in. */
export const terms = (min: Vec3, max: Vec3) =>
  message(
    20,
    [0, 0, 0],
    movement(true),
    0,
    list([[text("u1"), text("Stall"), vec3(min), vec3(max), 1, 1].flat()]),
  );
export const gameEvent = (json: string) => message(21, text(json));
export const gameChanged = (walkSpeed: number, maxHealth: number) =>
  message(22, Object.values({ ...SPEEDS, walkSpeed }).flatMap(uint), [0, 0], uint(maxHealth));
const box = ({ min, max }: CellBox) => [...size(min), ...size(max)];
const form = ({ nature, boxes }: Form) => [
  NATURES.indexOf(nature),
  ...box(boxes[0]),
  ...(boxes[1] ? [1, ...box(boxes[1])] : [0]),
];
export const mechanics = ({ modes, forms, slowBlocks, kinds, buildReachMm }: Mechanics) =>
  message(
    23,
    [modes.crouchSpeed, modes.swimSpeed, modes.climbSpeed].flatMap(uint),
    list([...forms].map(([block, its]) => [...uint(block), ...form(its)])),
    list([...slowBlocks].map(uint)),
    list(
      [...kinds].map(([kind, { sizeMm, isSolid, drive, seatMm }]) =>
        [
          kind,
          size(sizeMm),
          +isSolid,
          drive ? [1, +(drive.kind === "vehicle"), ...uint(drive.speed)] : 0,
          vec3(seatMm),
        ].flat(),
      ),
    ),
    optional(buildReachMm),
  );
export const adjust = ({ number, overrides, impulse }: Omit<Adjust, "kind">) =>
  message(
    24,
    number,
    [overrides.walkSpeed, overrides.runSpeed, overrides.jumpSpeed, overrides.gravity].flatMap(optional),
    vec3(impulse),
  );
export const magazine = (item: number, rounds: number, reloadMs: number) =>
  message(25, [item, rounds, reloadMs].flatMap(uint));
/** These positions and velocities are in millimetres. */
export const used = (entity: number, item: number, ...ends: Vec3[]) =>
  message(26, entity, uint(item), list(ends.map(vec3)));
export const hurt = (victim: number, by: number | undefined, damage: number) =>
  message(27, victim, optional(by), damage);
export const projectile = (id: number, kind: number, position: Vec3, velocity: Vec3, gravity: number) =>
  message(28, id, kind, vec3(position), vec3(velocity), uint(gravity));
export const impact = (id: number, kind: number, position: Vec3) => message(29, id, kind, vec3(position));
export const digging = (entity: number, cell: Vec3, leftMs: number) =>
  message(30, entity, vec3(cell), uint(leftMs));
export const cracked = (cell: Vec3, leftPercent: number) => message(31, vec3(cell), leftPercent);
export const uniqueItems = (...items: [id: number, item: number, json: string][]) =>
  message(32, list(items.map(([id, item, json]) => [...uint(id), ...uint(item), ...text(json)])));

export const show = (id: string, widget: object, shared = false) =>
  message(33, text(id), text(JSON.stringify(widget)), +shared);
export const hide = (id: string, shared = false) => message(34, text(id), +shared);
export const contents = (entity: number, items: [number, number][], unique: [number, number, string][]) =>
  message(
    35,
    uint(entity),
    list(items.map((item) => item.flatMap(uint))),
    list(unique.map(([id, item, json]) => [...uint(id), ...uint(item), ...text(json)])),
  );
export const sound = (name: string, position?: Vec3) =>
  message(36, text(name), position ? [1, ...vec3(position)] : 0);
export const particles = (name: string, position: Vec3) => message(37, text(name), vec3(position));
export const animate = (entity: number, name: string) => message(38, uint(entity), text(name));
export const clock = (unixMs: number) => message(39, uint(unixMs));

/** Moves a page's only entry by `cm` along x from where its key predicts it. */
export function motion(page: number, cm: number): Bytes {
  const [, ...below] = (2 * cm + 1).toString(2);
  const stream = `${"0".repeat(12 + below.length)}1${below.reverse().join("")}111`;
  return message(
    7,
    page,
    bytes(stream.match(/.{1,8}/g)!.map((byte) => parseInt([...byte].reverse().join(""), 2))),
  );
}

export interface StoredChunk {
  position: Vec3;
  versions: [Hex, number][];
  blocks: Uint16Array;
}

export function servedChunks(chunks: StoredChunk[]): Uint8Array {
  const layer = (cells: Uint16Array): Bytes =>
    cells.every((block) => block === cells[0])
      ? [0, cells[0]]
      : [2, ...Array.from(cells, (block) => [1, block]).flat()];
  const compact = (blocks: Uint16Array) => [
    1,
    ...Array.from({ length: 32 }, (_, y) => layer(blocks.subarray(y << 10, (y + 1) << 10))).flat(),
  ];
  return Uint8Array.from(
    list(
      chunks.map(({ position, versions, blocks }) => [
        ...vec3(position),
        ...list(versions.map(([part, n]) => [...hex(part), n])),
        ...bytes(compact(blocks)),
      ]),
    ),
  );
}

export function readClientFrame(frame: Uint8Array) {
  const messages = [];
  for (const all = new Reader(frame); !all.isDone;) messages.push(readClientMessage(new Reader(all.bytes())));
  return messages;
}

function readClientMessage(r: Reader) {
  switch (r.u8()) {
    case 0:
      return { kind: "hello", version: r.uint(), session: r.uint(), token: r.text() } as const;
    case 1:
      return readInput(r);
    case 2:
      return { kind: "request", id: r.uint(), again: r.bool() } as const;
    case 3:
      return { kind: "ping", nonce: r.uint() } as const;
    case 4:
      return { kind: "bye" } as const;
    default:
      return { kind: "stopDigging" } as const;
  }
}

function readInput(r: Reader) {
  const i8 = () => (r.u8() << 24) >> 24;
  const number = r.uint();
  const controls = {
    forward: i8(),
    right: i8(),
    yaw: r.uint(),
    jump: r.bool(),
    run: r.bool(),
    lift: r.bool() ? i8() : undefined,
  };
  const swing = r.bool() ? r.u8() : undefined;
  const aim = r.trailing(() => ({ pitch: r.int(), crouch: r.bool() })) ?? { pitch: 0, crouch: false };
  const extension = r.trailing(() => ({
    held: r.bool() ? { item: r.uint(), unique: r.optionalUint() } : undefined,
    action: r.bool() ? ITEM_ACTIONS[r.uint()] : undefined,
    seen: r.optionalUint(),
    adjusted: r.u8(),
  }));
  return {
    kind: "input",
    number,
    controls: { ...controls, ...aim },
    swing,
    adjusted: 0,
    ...extension,
  } as const;
}
