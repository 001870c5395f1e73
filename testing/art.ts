/** Makes the files of a game for a test or a benchmark, so that no binary sample is kept in the repository. */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { crc32, deflateSync } from "node:zlib";

/** Red, green, blue and alpha, each from 0 to 255. Without alpha it is opaque. */
export type Pixel = readonly [number, number, number, number?];

/** Contents by path, such as `images/crate.png`. */
export type GameFiles = Record<string, string | Uint8Array>;

const PNG_SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);

const folders: string[] = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

function pngChunk(type: string, data: Uint8Array): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** `pixel` is asked for each one, with y running down from the top. */
export function png(width: number, height: number, pixel: (x: number, y: number) => Pixel): Buffer {
  // Each row starts with its filter, which is 0 for none.
  const rowBytes = 1 + width * 4;
  const rows = Buffer.alloc(rowBytes * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [red, green, blue, alpha = 255] = pixel(x, y);
      rows.set([red, green, blue, alpha], y * rowBytes + 1 + x * 4);
    }
  }
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  // Eight bits to each of red, green, blue and alpha.
  header.set([8, 6], 8);
  return Buffer.concat([
    PNG_SIGNATURE,
    pngChunk("IHDR", header),
    pngChunk("IDAT", deflateSync(rows)),
    pngChunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A sine tone, in one channel of 16 bits. */
export function wav({ hertz = 440, seconds = 0.2, volume = 0.5, rate = 22_050 } = {}): Buffer {
  const samples = Math.round(seconds * rate);
  const file = Buffer.alloc(44 + samples * 2);
  file.write("RIFF");
  file.writeUInt32LE(file.length - 8, 4);
  file.write("WAVEfmt ", 8);
  file.writeUInt32LE(16, 16);
  // PCM, and one channel.
  file.writeUInt16LE(1, 20);
  file.writeUInt16LE(1, 22);
  file.writeUInt32LE(rate, 24);
  // The bytes of a second, the bytes of a sample, and its bits.
  file.writeUInt32LE(rate * 2, 28);
  file.writeUInt16LE(2, 32);
  file.writeUInt16LE(16, 34);
  file.write("data", 36);
  file.writeUInt32LE(samples * 2, 40);
  for (let n = 0; n < samples; n++) {
    file.writeInt16LE(Math.round(Math.sin((2 * Math.PI * hertz * n) / rate) * volume * 32_767), 44 + n * 2);
  }
  return file;
}

/** Adds or replaces files, as an author's save does. */
export function writeFiles(folder: string, files: GameFiles): void {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}

/** A temporary folder with these files, for `--game`. It is removed when the process ends. */
export function gameFolder(files: GameFiles): string {
  const folder = mkdtempSync(join(tmpdir(), "hexshard-game-"));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}
