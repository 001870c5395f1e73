import { expect, onTestFinished, test, vi } from "vitest";
import { Client } from "../src/index.js";
import { within } from "../src/links/patience.js";
import { socketsFor, type TransportChoice } from "../src/links/transport.js";
import { FrameSplitter, withLength } from "../src/wire/stream.js";
import { serve } from "./serve.js";

/** The paths that one connection asks for, from a server that gives each this answer and has no WebSocket. */
async function pathsAsked(choice: TransportChoice, answer = ""): Promise<string[]> {
  const paths: string[] = [];
  const url = await serve((request, response) => {
    paths.push(request.url!);
    response.end(answer);
  });
  await new Promise((closed) =>
    socketsFor(choice).open(`ws${url.slice(4)}/play`, { opened() {}, frame() {}, datagram() {}, closed }),
  );
  return paths;
}

test("frames come out whole wherever the stream is cut", () => {
  const frames = [[1, 2, 3], [], Array(300).fill(7)];
  const stream = Uint8Array.from(frames.flatMap((frame) => [...withLength(Uint8Array.from(frame))]));
  for (let cut = 0; cut <= stream.length; cut++) {
    const splitter = new FrameSplitter();
    const split = [stream.slice(0, cut), stream.slice(cut)].flatMap((bytes) => [...splitter.split(bytes)]);
    expect(split.map((frame) => [...frame])).toEqual(frames);
  }
  expect(() => [...new FrameSplitter().split(Uint8Array.of(1, 0, 0, 0))]).toThrow("16777216 bytes");
});

test("with no WebTransport on the platform the offer is not fetched, and insisting is refused", async () => {
  expect(await pathsAsked("auto")).toEqual(["/play"]);
  const client = new Client(await serve((_, response) => response.end()));
  await expect(client.join({ transport: "webtransport" })).rejects.toMatchObject({ code: "no_webtransport" });
  await expect(client.join({ transport: "udp" as never })).rejects.toThrow("udp is not a transport");
});

test.each([
  ["auto", '{"webtransport":null}', ["/play/transports", "/play"]],
  ["auto", "<html>", ["/play/transports", "/play"]],
  ["auto", '{"webtransport":{}}', ["/play/transports", "/play"]],
  ["websocket", "", ["/play"]],
  ["webtransport", '{"webtransport":null}', ["/play/transports"]],
] as const)("%s, offered '%s', asks for %j", async (choice, answer, paths) => {
  vi.stubGlobal("WebTransport", vi.fn());
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(await pathsAsked(choice, answer)).toEqual(paths);
});

test("an offer whose session opens and then carries nothing is left alone", async () => {
  const close = vi.fn();
  const silence = () => ({ readable: new ReadableStream(), writable: new WritableStream() });
  vi.stubGlobal(
    "WebTransport",
    class {
      closed = new Promise(() => {});
      datagrams = silence();
      createBidirectionalStream = silence;
      close = close;
    },
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  const offer = { url: "https://127.0.0.1:1/play", certificate_hashes: [Array(32).fill("ab").join(":")] };
  const answer = JSON.stringify({ webtransport: offer });
  const url = await serve((_, response) => response.end(answer));
  const events = { opened: () => socket.close(), frame() {}, datagram() {}, closed() {} };
  const socket = socketsFor("auto").open(`ws${url.slice(4)}/play`, events);
  await vi.waitUntil(() => close.mock.calls.length > 0, 20_000);
  expect(await pathsAsked("auto", answer)).toEqual(["/play/transports", "/play"]);
});

test("work that takes too long is aborted", async () => {
  let given!: AbortSignal;
  expect(await within(30, (signal) => new Promise(() => (given = signal)))).toBeUndefined();
  expect(given.aborted).toBe(true);
});
