/**
 * The server's movement step, in millimetres and steps. Every value is an integer below 2^53, so doubles
 * give the server's results exactly; positions outgrow 32 bits, so no bit operator may touch them.
 */

import { type Fence, UNIT } from "./fence.js";
import { clamp, divide, type Vec3 } from "./space.js";

export interface StepControls {
  /** From -127 to 127. */
  readonly forward: number;
  readonly right: number;
  /** 65,536ths of a turn. */
  readonly yaw: number;
  readonly jump: boolean;
  readonly run: boolean;
  /** From -127 to 127 while flying. */
  readonly lift?: number;
}

export interface Body {
  readonly position: Vec3;
  readonly velocity: Vec3;
  readonly yaw: number;
  readonly grounded: boolean;
}

export interface Movement {
  readonly walkSpeed: number;
  readonly runSpeed: number;
  readonly jumpSpeed: number;
  readonly gravity: number;
  readonly groundAcceleration: number;
  readonly airAcceleration: number;
  readonly flight: boolean;
  /** An owned zone's size in metres. Bodies stay within it. */
  readonly bounds?: Vec3;
}

/** Tells whether a cell is solid. */
export type Solids = (cell: Vec3) => boolean;

const HALF_WIDTH = 300;
const HEIGHT = 1800;
const MAX_SPEED = 900;

/** No entry is near enough to a half for engines' differing sines to round it differently. */
const SINE = Int16Array.from({ length: 1024 }, (_, step) =>
  Math.round(Math.sin((step * Math.PI) / 512) * UNIT),
);

/** The body after one input. */
export function step(
  movement: Movement,
  body: Body,
  controls: StepControls,
  fence: Fence | undefined,
  solids: Solids,
): Body {
  const { yaw } = controls;
  const from = body.position;
  if (collides(from, solids)) {
    // A block appeared around the body: it rises until it is free.
    return {
      position: { ...from, y: nextLevel(from.y) },
      velocity: { x: 0, y: 0, z: 0 },
      yaw,
      grounded: false,
    };
  }
  const move = confine(movement, from, accelerate(movement, body, controls));
  const wanted = { x: from.x + move.x, y: from.y, z: from.z + move.z };
  const to = fence?.slide(from, wanted) ?? wanted;
  const alongX = walk(from, to.x - from.x, 0, body.grounded, solids);
  let walked = walk(alongX, 0, to.z - from.z, body.grounded && alongX.y === from.y, solids);
  if (fence && !fence.allows(from, walked)) walked = from;
  const position = fall(walked, move.y, solids);
  const wasStopped = position.y !== walked.y + move.y;
  const velocity = { x: walked.x - from.x, y: wasStopped ? 0 : move.y, z: walked.z - from.z };
  return { position, velocity, yaw, grounded: wasStopped && move.y < 0 };
}

/** Whether a body standing on `position` takes up any of the cell. */
export function overlaps(position: Vec3, cell: Vec3): boolean {
  return collides(position, ({ x, y, z }) => x === cell.x && y === cell.y && z === cell.z);
}

function accelerate(movement: Movement, body: Body, controls: StepControls): Vec3 {
  const { forward, right } = controls;
  const speed = controls.run ? movement.runSpeed : movement.walkSpeed;
  const scale = Math.max(length(forward, right), 127) * UNIT;
  const [cos, sin] = [SINE[((controls.yaw >> 6) + 256) % 1024], SINE[controls.yaw >> 6]];
  const { x, y, z } = body.velocity;
  const changeX = divide((forward * cos - right * sin) * speed, scale) - x;
  const changeZ = divide((forward * sin + right * cos) * speed, scale) - z;
  const lift = movement.flight ? controls.lift : undefined;
  const most = body.grounded || lift !== undefined ? movement.groundAcceleration : movement.airAcceleration;
  const change = Math.max(length(changeX, changeZ), most, 1);
  const rise = body.grounded && controls.jump ? movement.jumpSpeed : y;
  const limited = (mm: number) => clamp(mm, -MAX_SPEED, MAX_SPEED);
  return {
    x: limited(x + divide(changeX * most, change)),
    y: limited(lift === undefined ? rise - movement.gravity : divide(Math.max(lift, -127) * speed, 127)),
    z: limited(z + divide(changeZ * most, change)),
  };
}

/** Shortens a move that would leave the bounds. */
function confine({ bounds }: Movement, from: Vec3, move: Vec3): Vec3 {
  if (!bounds) return move;
  const along = (axis: "x" | "z") =>
    Math.max(Math.min(from[axis] + move[axis], bounds[axis] * 1000 - HALF_WIDTH), HALF_WIDTH) - from[axis];
  return { x: along("x"), y: Math.min(move.y, Math.max(bounds.y * 1000 - from.y, 0)), z: along("z") };
}

/** Rounded down. `Math.hypot` would not do: it is not exact for perfect squares. */
function length(a: number, b: number): number {
  return Math.floor(Math.sqrt(a * a + b * b));
}

function metre(mm: number): number {
  return Math.floor(mm / 1000);
}

function level(mm: number): number {
  return metre(mm) * 1000;
}

function nextLevel(mm: number): number {
  return level(mm) + 1000;
}

/** A body's box includes its low faces only. */
function collides(at: Vec3, solids: Solids): boolean {
  for (let y = metre(at.y); y <= metre(at.y + HEIGHT - 1); y++) {
    for (let z = metre(at.z - HALF_WIDTH); z <= metre(at.z + HALF_WIDTH - 1); z++) {
      for (let x = metre(at.x - HALF_WIDTH); x <= metre(at.x + HALF_WIDTH - 1); x++) {
        if (solids({ x, y, z })) return true;
      }
    }
  }
  return false;
}

/** Moves along one level axis: freely, else up a step of one block, else as far as the block's face. */
function walk(from: Vec3, dx: number, dz: number, mayStep: boolean, solids: Solids): Vec3 {
  const to = { x: from.x + dx, y: from.y, z: from.z + dz };
  if ((dx === 0 && dz === 0) || !collides(to, solids)) return to;
  const y = nextLevel(from.y);
  if (mayStep && !collides({ ...to, y }, solids) && !collides({ ...from, y }, solids)) return { ...to, y };
  return { x: touch(from.x, dx), y: from.y, z: touch(from.z, dz) };
}

function touch(start: number, change: number): number {
  if (change === 0) return start;
  return change > 0 ? nextLevel(start + HALF_WIDTH - 1) - HALF_WIDTH : level(start - HALF_WIDTH) + HALF_WIDTH;
}

function fall(from: Vec3, dy: number, solids: Solids): Vec3 {
  const to = { ...from, y: from.y + dy };
  if (!collides(to, solids)) return to;
  return { ...from, y: dy < 0 ? level(from.y) : nextLevel(from.y + HEIGHT - 1) - HEIGHT };
}
