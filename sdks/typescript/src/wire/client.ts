/** What a client sends, and how it is put into frames. */

import type { StepControls } from "../world/movement.js";
import type { Vec3 } from "../world/space.js";

export const WIRE_VERSION = 1;
export const MAX_FRAME_BYTES = 16 * 1024;
export const MAX_DATAGRAM_BYTES = 1100;
/** In the order of their numbers. */
export const ITEM_ACTIONS = ["primary", "secondary", "reload"] as const;

/** `primary` fires a weapon. */
export type ItemAction = (typeof ITEM_ACTIONS)[number];

/** The item in a player's hand. */
export interface Held {
  readonly item: number;
  /** Which one, of those that have data of their own. */
  readonly unique?: number;
}

export interface Input {
  readonly number: number;
  readonly controls: StepControls;
  /** The low byte of the tick at which others were being drawn. */
  readonly swing?: number;
  readonly held?: Held;
  readonly action?: ItemAction;
  /** The tick at which those near were being drawn, in 256ths, modulo 65,536. */
  readonly seen?: number;
  /** The number of the latest Adjust that had been taken. */
  readonly adjusted?: number;
}

export type Request =
  | { kind: "place"; cell: Vec3; block: number }
  | { kind: "remove"; cell: Vec3 }
  | { kind: "give"; entity: number; item: number; count: number }
  | { kind: "say"; text: string }
  | { kind: "whisper"; name: string; text: string }
  | { kind: "group"; number: number }
  | { kind: "interact"; entity: number }
  | { kind: "game"; name: string; json: string }
  | { kind: "dismount" }
  | { kind: "open"; cell: Vec3; open: boolean }
  | { kind: "giveUnique"; entity: number; id: number }
  | { kind: "answer"; id: string; action: string; json: string; shared: boolean }
  | { kind: "close"; id: string }
  | { kind: "moveItems"; id: string; grid: number; item: number; count: number; unique: number | undefined }
  | { kind: "rescue" }
  | { kind: "speak"; channel: string; text: string };

export type ClientMessage =
  | { kind: "hello"; version: number; session: number; token: string }
  | ({ kind: "input" } & Input)
  | { kind: "request"; id: number; again: boolean; request: Request }
  | { kind: "ping"; nonce: number }
  | { kind: "bye" }
  | { kind: "stopDigging" };

const UTF8 = new TextEncoder();

/** A message with its length in front. */
export function encodeMessage(message: ClientMessage): number[] {
  const body = fieldsOf(message);
  return uint(body.length).concat(body);
}

/** As few frames as hold the messages. */
export function encodeFrames(messages: readonly ClientMessage[]): Uint8Array[] {
  const frames: number[][] = [];
  for (const bytes of messages.map(encodeMessage)) {
    const last = frames.at(-1);
    if (last && last.length + bytes.length <= MAX_FRAME_BYTES) last.push(...bytes);
    else frames.push(bytes);
  }
  return frames.map((frame) => Uint8Array.from(frame));
}

/** The first messages, as many as fit. */
export function encodeDatagram(messages: readonly ClientMessage[]): Uint8Array {
  const datagram: number[] = [];
  for (const bytes of messages.map(encodeMessage)) {
    if (datagram.length + bytes.length > MAX_DATAGRAM_BYTES) break;
    datagram.push(...bytes);
  }
  return Uint8Array.from(datagram);
}

function fieldsOf(message: ClientMessage): number[] {
  switch (message.kind) {
    case "hello":
      return [0, ...uint(message.version), ...uint(message.session), ...text(message.token)];
    case "input": {
      const { forward, right, yaw, jump, run, lift } = message.controls;
      const controls = [forward & 255, right & 255, ...uint(yaw), +jump, +run, ...optionalByte(lift)];
      return [
        1,
        ...uint(message.number),
        ...controls,
        ...optionalByte(message.swing),
        ...inputExtension(message),
      ];
    }
    case "request":
      return [2, ...uint(message.id), +message.again, ...requestFields(message.request)];
    case "ping":
      return [3, ...uint(message.nonce)];
    case "bye":
      return [4];
    case "stopDigging":
      return [5];
  }
}

/** Left out when it has nothing to say. */
function inputExtension({ controls, held, action, seen, adjusted = 0 }: Input): number[] {
  const fields = [
    ...int(controls.pitch ?? 0),
    controls.crouch ? 1 : 0,
    ...(held ? [1, ...uint(held.item), ...optionalUint(held.unique)] : [0]),
    ...optionalUint(action && ITEM_ACTIONS.indexOf(action)),
    ...optionalUint(seen),
    adjusted,
  ];
  return fields.some((byte) => byte !== 0) ? fields : [];
}

function requestFields(request: Request): number[] {
  switch (request.kind) {
    case "place":
      return [0, ...vec3(request.cell), ...uint(request.block)];
    case "remove":
      return [1, ...vec3(request.cell)];
    case "give":
      return [2, ...uint(request.entity), ...uint(request.item), ...uint(request.count)];
    case "say":
      return [3, ...text(request.text)];
    case "whisper":
      return [4, ...text(request.name), ...text(request.text)];
    case "group":
      return [5, ...uint(request.number)];
    case "interact":
      return [6, ...uint(request.entity)];
    case "game":
      return [7, ...text(request.name), ...text(request.json)];
    case "dismount":
      return [8];
    case "open":
      return [9, ...vec3(request.cell), +request.open];
    case "giveUnique":
      return [10, ...uint(request.entity), ...uint(request.id)];
    case "answer":
      return [11, ...text(request.id), ...text(request.action), ...text(request.json), +request.shared];
    case "close":
      return [12, ...text(request.id)];
    case "moveItems": {
      const { id, grid, item, count, unique } = request;
      return [13, ...text(id), ...[grid, item, count].flatMap(uint), ...optionalUint(unique)];
    }
    case "rescue":
      return [14];
    case "speak":
      return [15, ...text(request.channel), ...text(request.text)];
  }
}

function uint(value: number): number[] {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) + 128);
  return [...bytes, value];
}

function int(value: number): number[] {
  return uint(value < 0 ? -2 * value - 1 : 2 * value);
}

function optionalUint(value: number | undefined): number[] {
  return value === undefined ? [0] : [1, ...uint(value)];
}

function optionalByte(value: number | undefined): number[] {
  return value === undefined ? [0] : [1, value & 255];
}

function vec3({ x, y, z }: Vec3): number[] {
  return [x, y, z].flatMap(int);
}

function text(value: string): number[] {
  const bytes = UTF8.encode(value);
  return [...uint(bytes.length), ...bytes];
}
