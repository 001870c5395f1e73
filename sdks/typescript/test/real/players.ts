/** Players for tests against real servers. Each leaves when its test ends. */

import { expect, onTestFinished } from "vitest";
import { Client, type Session, type SessionEvents, type Vec3 } from "../../src/index.js";

export const BRICK = 9;

/** Standing on loaded ground. */
export async function enter(url: string, world: string, name: string): Promise<Session> {
  const client = new Client(url);
  await client.guest(name);
  const session = await client.join({ world, viewDistance: 32 });
  onTestFinished(() => session.close());
  // A name that is taken gets a number.
  expect(session.player.name).toContain(name);
  await session.until(() => session.blocks.missing === 0 && session.player.grounded);
  return session;
}

export function record<Name extends keyof SessionEvents>(
  session: Session,
  name: Name,
): SessionEvents[Name][] {
  const events: SessionEvents[Name][] = [];
  session.on(name, (event) => events.push(event));
  return events;
}

/** A cell at the height of the player's feet. */
export function beside(session: Session, dx: number, dz: number): Vec3 {
  const { x, y, z } = session.player.position;
  return { x: Math.floor(x) + dx, y: Math.floor(y), z: Math.floor(z) + dz };
}

/** Walks along a yaw until the condition holds, and then comes to rest. */
export async function walk(session: Session, yaw: number, condition: () => unknown): Promise<void> {
  Object.assign(session.controls, { yaw, forward: 1 });
  await session.until(condition);
  session.controls.forward = 0;
  await session.until(() => session.player.velocity.x === 0 && session.player.velocity.z === 0);
}

/** Resolves once `watcher` draws `walker` where the walker predicts itself, to the wire's centimetre. */
export function seesInPlace(watcher: Session, walker: Session): Promise<void> {
  return watcher.until(() => {
    const seen = watcher.entities.get(walker.player.id)?.pose().position;
    const { x, y, z } = walker.player.position;
    return seen && Math.hypot(seen.x - x, seen.y - y, seen.z - z) < 0.01;
  });
}
