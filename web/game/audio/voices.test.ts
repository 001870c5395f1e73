import type { SoundType } from "@hexshard/sdk";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { announceStanding } from "../standing.ts";
import { Voices } from "./voices.ts";

/** Web Audio as far as it is needed to count what plays. Every file decodes to 16 MB. */
class Node {
  connect = (to: Node) => to;
  disconnect = () => undefined;
}
const playing = new Set<Node>();
class Source extends Node {
  start = () => playing.add(this);
  stop = () => playing.delete(this);
}
class Context {
  state = "running";
  decodeAudioData = async () => ({ length: 4 << 20, numberOfChannels: 1 });
}

const fetched: string[] = [];
let fetchMs = 0;

const sound = (key: string, url = key): SoundType => ({
  key,
  file: { path: url, id: url, bytes: 1000, url },
  volume: 1,
  range: 32,
  pitchSpread: 0,
});

beforeEach(() => {
  vi.useFakeTimers();
  const fetch = async (url: string) => {
    fetched.push(url);
    vi.advanceTimersByTime(fetchMs);
    return { ok: true, blob: () => ({ arrayBuffer: () => new ArrayBuffer(0) }) };
  };
  const globals = { fetch, AudioContext: Context, GainNode: Node, AudioBufferSourceNode: Source };
  for (const [name, value] of Object.entries({ ...globals, addEventListener: () => undefined })) {
    vi.stubGlobal(name, value);
  }
  [fetched.length, fetchMs] = [0, 0];
  playing.clear();
  announceStanding();
});
afterEach(() => void vi.useRealTimers());

test("a sound whose file comes too late is dropped, and is there the next time", async () => {
  const voices = new Voices();
  fetchMs = 4000;
  await voices.play(sound("bell"), 1);
  expect(playing.size).toBe(0);
  await voices.play(sound("bell"), 1);
  expect([playing.size, fetched]).toEqual([1, ["bell"]]);
});

test("playings that wait for one file sound once", async () => {
  const voices = new Voices();
  await Promise.all([1, 2, 3].map(() => voices.play(sound("bell"), 1)));
  expect(playing.size).toBe(1);
});

test("the oldest voices give way, at 8 of one sound and at 32 in all", async () => {
  const voices = new Voices();
  for (let n = 0; n < 20; n++) await voices.play(sound("bell"), 1);
  expect(playing.size).toBe(8);
  for (let n = 0; n < 50; n++) await voices.play(sound(`bell ${n}`, "bell"), 1);
  expect(playing.size).toBe(32);
});

test("past 64 MB, the sound that was played least recently must be fetched again", async () => {
  const voices = new Voices();
  for (const key of "abcdaeab") await voices.play(sound(key), 1);
  expect(fetched.join("")).toBe("abcdeb");
});
