/** Frames on a stream of bytes, each after its length. */

import { malformed } from "./reader.js";

const LENGTH_BYTES = 4;
const MAX_SERVER_FRAME_BYTES = 8 << 20;

export function withLength(frame: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(LENGTH_BYTES + frame.length);
  new DataView(bytes.buffer).setUint32(0, frame.length);
  bytes.set(frame, LENGTH_BYTES);
  return bytes;
}

export class FrameSplitter {
  /** Lengths and frames take turns in it. */
  #part = new Uint8Array(LENGTH_BYTES);
  #isFrame = false;
  #filled = 0;

  /** The frames that these bytes complete. */
  *split(bytes: Uint8Array): Generator<Uint8Array> {
    for (let at = 0; ;) {
      const part = this.#part;
      const taken = bytes.subarray(at, at + part.length - this.#filled);
      part.set(taken, this.#filled);
      at += taken.length;
      this.#filled += taken.length;
      if (this.#filled < part.length) return;

      const wasFrame = this.#isFrame;
      const length = wasFrame ? LENGTH_BYTES : new DataView(part.buffer).getUint32(0);
      if (length > MAX_SERVER_FRAME_BYTES) throw malformed(`a frame of ${length} bytes`);
      [this.#part, this.#isFrame, this.#filled] = [new Uint8Array(length), !wasFrame, 0];
      if (wasFrame) yield part;
    }
  }
}
