/** A viewer's copy of the pages of entities that one connection has sent. */

import { clamp, divide } from "../world/space.js";
import { BitReader, malformed } from "./reader.js";
import type { Entry, Motion, PageMessage, Pose, Tick } from "./server.js";

/** Where an entity was, `age` ticks before the tick of the message that told of it. */
export interface Sighting {
  readonly entity: number;
  readonly pose: Pose;
  readonly age: number;
}

type Pages = Map<number, readonly Entry[]>;

export class Mirror {
  readonly #pages: Pages = new Map();
  #keyedAt: number | undefined;
  /** The pages as they stood at the key tick before the latest. Datagrams build on them. */
  #earlier: { keyedAt: number | undefined; pages: Pages } | undefined;

  /** Takes the Tick of each frame on the stream, before its pages. */
  begin(tick: Tick): void {
    if (tick.isKey) this.#earlier = { keyedAt: this.#keyedAt, pages: new Map(this.#pages) };
    this.#keyedAt = keyOf(tick);
  }

  /** A datagram's Motion. It shows nobody if the key that it builds on has not come yet, or is long past. */
  glimpse({ page, deltas }: Motion, tick: Tick): Sighting[] {
    const held = [{ keyedAt: this.#keyedAt, pages: this.#pages }, this.#earlier];
    const entries = held.find((key) => key?.keyedAt === keyOf(tick))?.pages.get(page);
    return sightings(moved(entries ?? [], deltas, tick.keyAge), 0);
  }

  /** Everyone in sight as of the latest key tick. Read it between frames. */
  entries(): Entry[] {
    return [...this.#pages.values()].flat();
  }

  apply(message: PageMessage, { keyAge, isKey }: Tick): Sighting[] {
    const page = this.#pages.get(message.page);
    switch (message.kind) {
      case "forget":
        this.#pages.delete(message.page);
        return [];
      case "snapshot":
        this.#pages.set(message.page, message.entries);
        return sightings(message.entries, isKey ? 0 : keyAge);
      case "motion":
        if (!page) throw malformed("motion of an unknown page");
        return sightings(moved(page, message.deltas, keyAge), 0);
      case "key": {
        const before = page ?? [];
        const kept = before.filter((_, index) => !message.removed.includes(index));
        if (kept.length + message.removed.length !== before.length) {
          throw malformed("a key removes an entry that its page lacks");
        }
        const entries = [...moved(kept, message.deltas, keyAge), ...message.added];
        if (entries.length > 0) this.#pages.set(message.page, entries);
        else this.#pages.delete(message.page);
        return sightings(entries, 0);
      }
    }
  }
}

/** The number of the key tick that a tick's poses build on, or are. Tick numbers wrap at 32 bits. */
function keyOf({ number, keyAge, isKey }: Tick): number {
  return isKey ? number : (number - keyAge) >>> 0;
}

function sightings(entries: readonly Entry[], age: number): Sighting[] {
  return entries.map(({ entity, pose }) => ({ entity, pose, age }));
}

/** The entries as they would be keyed, `age` ticks after their last key. */
function moved(entries: readonly Entry[], deltas: Uint8Array, age: number): Entry[] {
  if (entries.length === 0) return [];
  const bits = new BitReader(deltas);
  const orders = [bits.bits(3), bits.bits(3), bits.bits(3), bits.bits(3)];
  const pace = (change: number) => clamp(divide(change * 4, Math.max(age, 1)), -1000, 1000);
  return entries.map(({ entity, pose: from, driftX, driftZ }) => {
    const pose = {
      x: from.x + divide(driftX * age, 4) + bits.code(orders[0]),
      y: from.y + bits.code(orders[1]),
      z: from.z + divide(driftZ * age, 4) + bits.code(orders[2]),
      yaw: (from.yaw + bits.code(orders[3])) & 255,
    };
    return { entity, pose, driftX: pace(pose.x - from.x), driftZ: pace(pose.z - from.z) };
  });
}
