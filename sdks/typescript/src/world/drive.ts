/** The step of a thing that a player drives. */

import type { Fence } from "./fence.js";
import type { Forms } from "./form.js";
import type { Body, Movement, StepControls } from "./body.js";
import { Mover } from "./mover.js";
import type { Obstacle } from "./obstacle.js";
import type { Drive, Modes } from "./settings.js";
import { divide, type Vec3 } from "./space.js";
import { MAX_SPEED } from "./stepping.js";
import { Surroundings } from "./surroundings.js";
import { Vehicle } from "./vehicle.js";

/** A mount or a vehicle of this length (x), height (y) and width (z), after one of its driver's inputs. */
export function stepDriven(
  drive: Drive,
  sizeMm: Vec3,
  movement: Movement,
  modes: Modes,
  body: Body,
  controls: StepControls,
  fence: Fence | undefined,
  forms: Forms,
  obstacles: readonly Obstacle[],
): Body {
  if (drive.kind === "vehicle") {
    const around = new Surroundings(forms, obstacles);
    return new Vehicle(sizeMm, drive.speed, movement, fence, around).step(body, controls);
  }
  const runSpeed = Math.min(drive.speed, MAX_SPEED);
  const gaits = { ...movement, walkSpeed: divide(runSpeed, 2), runSpeed };
  const mount = Mover.ofSize(sizeMm, gaits, { ...modes, crouchSpeed: 0, climbSpeed: 0 });
  return mount.step(body, controls, fence, forms, obstacles).body;
}
