/** Makes a game's folder, with images and sounds that are drawn and synthesised on the spot. */

import { mkdir, mkdtemp, rename, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { crc32, deflateSync } from "node:zlib";

export type Files = Record<string, string | Buffer>;

/** `paint` gives each pixel as `0xRRGGBBAA`. */
export function png(side: number, paint: (x: number, y: number) => number): Buffer {
  const rowBytes = 1 + side * 4;
  const rows = Buffer.alloc(side * rowBytes);
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) rows.writeUInt32BE(paint(x, y), y * rowBytes + 1 + x * 4);
  }
  const word = (value: number) => Buffer.from([24, 16, 8, 0].map((shift) => value >>> shift));
  const chunk = (name: string, ...parts: Buffer[]) => {
    const body = Buffer.concat([Buffer.from(name), ...parts]);
    return [word(body.length - 4), body, word(crc32(body))];
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    ...chunk("IHDR", word(side), word(side), Buffer.from([8, 6, 0, 0, 0])),
    ...chunk("IDAT", deflateSync(rows)),
    ...chunk("IEND"),
  ]);
}

/** A steady tone, in 16-bit mono. */
export function wav(hertz: number, seconds: number): Buffer {
  const rate = 8000;
  const samples = Int16Array.from(
    { length: rate * seconds },
    (_, n) => 20_000 * Math.sin((2 * Math.PI * hertz * n) / rate),
  );
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  return Buffer.concat([
    Buffer.from("RIFF"),
    words(36 + samples.byteLength),
    Buffer.from("WAVEfmt "),
    words(16, 0x1_0001, rate, rate * 2, 0x10_0002),
    Buffer.from("data"),
    words(samples.byteLength),
    Buffer.from(samples.buffer),
  ]);
}

/** Each file appears whole, as an editor saves it. */
export async function save(folder: string, files: Files): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, ".saving"), content);
    await rename(join(folder, ".saving"), join(folder, path));
  }
}

export async function gameFolder(files: Files): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "hexshard-art-"));
  await save(folder, files);
  return folder;
}
