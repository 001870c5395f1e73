/**
 * The server's movement step, in millimetres and steps. Every value is an integer below 2^53, so doubles
 * give the server's results exactly; positions outgrow 32 bits, so no bit operator may touch them.
 */

import type { Body, Movement, StepControls } from "./body.js";
import { type Fence, UNIT } from "./fence.js";
import { AIR_FORM, CUBE_FORM } from "./form.js";
import { Mover } from "./mover.js";
import { DEFAULT_MODES } from "./settings.js";
import { add, divide, isWithin, type Vec3 } from "./space.js";
import { cellOf, headingOf, length, limited, PLAYER_SIZE_MM } from "./stepping.js";

export type { Body, Movement, StepControls };

/** Tells whether a cell is solid. */
export type Solids = (cell: Vec3) => boolean;

/** The most upward speed that a level impulse gives. */
const HOP_SPEED = 240;

/** A player after one input, among cubes and with the default modes. `Mover.step` takes forms, modes and obstacles. */
export function step(
  movement: Movement,
  body: Body,
  controls: StepControls,
  fence: Fence | undefined,
  solids: Solids,
): Body {
  const forms = (cell: Vec3) => (solids(cell) ? CUBE_FORM : AIR_FORM);
  return Mover.player(movement, DEFAULT_MODES).step(body, controls, fence, forms, []).body;
}

/** Whether a player standing on `position` takes up any of the cell. */
export function overlaps(position: Vec3, cell: Vec3): boolean {
  const half = PLAYER_SIZE_MM.x / 2;
  const low = add(position, { x: -half, y: 0, z: -half });
  const high = add(position, { x: half - 1, y: PLAYER_SIZE_MM.y - 1, z: half - 1 });
  return isWithin(cell, cellOf(low), cellOf(high));
}

/** With millimetres a step added to its velocity. A level impulse also makes a grounded body hop. */
export function addImpulse(body: Body, impulse: Vec3): Body {
  if (impulse.x === 0 && impulse.y === 0 && impulse.z === 0) return body;
  const sum = add(body.velocity, impulse);
  const hop = Math.min(divide(length(impulse.x, impulse.z), 2), HOP_SPEED);
  const y = body.grounded && impulse.y >= 0 ? Math.max(sum.y, hop) : sum.y;
  const velocity = { x: limited(sum.x), y: limited(y), z: limited(sum.z) };
  return { ...body, velocity, grounded: body.grounded && y <= 0 };
}

/** Where a rider's feet are, for a seat that is x ahead of, y above and z to the right of the body's position. */
export function seat(body: Body, seatMm: Vec3): Vec3 {
  const { x: cos, z: sin } = headingOf(body.yaw);
  return add(body.position, {
    x: divide(seatMm.x * cos - seatMm.z * sin, UNIT),
    y: seatMm.y,
    z: divide(seatMm.z * cos + seatMm.x * sin, UNIT),
  });
}
