/** Reads the wire's field types from bytes, and its bit streams. */

import { HexshardError } from "../error.js";
import type { Hex } from "../world/hex.js";
import type { Vec3 } from "../world/space.js";

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

export function malformed(what: string): HexshardError {
  return new HexshardError({ code: "bad_reply", message: `the server sent something unreadable: ${what}` });
}

export function unzigzag(value: number): number {
  return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
}

export class Reader {
  #at = 0;

  constructor(private readonly source: Uint8Array) {}

  get isDone(): boolean {
    return this.#at === this.source.length;
  }

  u8(): number {
    if (this.isDone) throw malformed("it ends early");
    return this.source[this.#at++];
  }

  bool(): boolean {
    return this.u8() !== 0;
  }

  /** Multiplies where others shift, as values outgrow 32 bits. */
  uint(): number {
    for (let value = 0, weight = 1; weight < 2 ** 56; weight *= 128) {
      const byte = this.u8();
      value += (byte & 127) * weight;
      if (byte < 128 && Number.isSafeInteger(value)) return value;
    }
    throw malformed("a number is too large");
  }

  int(): number {
    return unzigzag(this.uint());
  }

  /** Any 64 bits, as a game may choose them, rounded beyond 2^53. */
  wideInt(): number {
    for (let value = 0n, shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.u8();
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return Number((value >> 1n) ^ -(value & 1n));
    }
    throw malformed("a number is too large");
  }

  take(count: number): Uint8Array {
    if (count > this.source.length - this.#at) throw malformed("it ends early");
    return this.source.subarray(this.#at, (this.#at += count));
  }

  bytes(): Uint8Array {
    return this.take(this.uint());
  }

  text(): string {
    return UTF8.decode(this.bytes());
  }

  list<Item>(item: () => Item): Item[] {
    const items = [];
    for (let left = this.uint(); left > 0; left--) items.push(item());
    return items;
  }

  /** Fields at a message's end, which a sender may leave out. As in Rust, some that are cut short count as left out. */
  trailing<Fields>(fields: () => Fields): Fields | undefined {
    try {
      return this.isDone ? undefined : fields();
    } catch {
      return undefined;
    }
  }

  optionalUint(): number | undefined {
    return this.bool() ? this.uint() : undefined;
  }

  vec3(): Vec3 {
    return { x: this.int(), y: this.int(), z: this.int() };
  }

  /** Three lengths, which have no sign. */
  size(): Vec3 {
    return { x: this.uint(), y: this.uint(), z: this.uint() };
  }

  hex(): Hex {
    return { q: this.int(), r: this.int() };
  }
}

/** Reads from each byte's low bit. */
export class BitReader {
  #at = 0;

  constructor(private readonly source: Uint8Array) {}

  bits(count: number): number {
    if (this.#at + count > this.source.length * 8) throw malformed("a bit stream ends early");
    let value = 0;
    for (let weight = 1; count > 0; count--, weight *= 2, this.#at++) {
      value += ((this.source[this.#at >> 3] >> (this.#at & 7)) & 1) * weight;
    }
    return value;
  }

  /** A signed exponential Golomb code. */
  code(order: number): number {
    let width = order;
    while (this.bits(1) === 0) width++;
    if (width > 32) throw malformed("a delta is too large");
    return unzigzag(2 ** width + this.bits(width) - 2 ** order);
  }
}
