/** A browser's WebTransport session: frames on one stream, and datagrams beside it. */

import { HexshardError } from "../error.js";
import { FrameSplitter, withLength } from "../wire/stream.js";
import type { Socket, SocketEvents } from "./link.js";
import type { Offer } from "./offer.js";

/** How long a server has to read the last frames and end its stream. */
const LINGER_MS = 2000;
const MAX_UNSENT_FRAMES = 1024;
/** A crowd's tick takes several, and a browser may keep as few as one for a page that is busy. */
const BUFFERED_DATAGRAMS = 64;

export interface Channel {
  readonly offer: Offer;
  readonly session: WebTransport;
  readonly frames: ReadableWritablePair<Uint8Array, Uint8Array>;
  readonly datagrams: ReadableWritablePair<Uint8Array, Uint8Array>;
}

/** The standard has replaced `writable` and `incomingHighWaterMark`, and browsers have either or both. */
interface Datagrams extends WebTransportDatagramDuplexStream {
  createWritable?(): WritableStream;
  incomingMaxBufferedDatagrams?: number;
}

const ignore = () => {};

export async function handshake(offer: Offer, signal: AbortSignal): Promise<Channel> {
  const serverCertificateHashes = offer.hashes.map((value) => ({ algorithm: "sha-256", value }));
  const session = new WebTransport(offer.url, { serverCertificateHashes, requireUnreliable: true });
  // The stream's end tells the same.
  session.closed.catch(ignore);
  signal.addEventListener("abort", () => session.close());
  try {
    await session.ready;
    const frames = await session.createBidirectionalStream();
    return { offer, session, frames, datagrams: datagramsOf(session) };
  } catch (error) {
    session.close();
    throw error;
  }
}

function datagramsOf(session: WebTransport): Channel["datagrams"] {
  const datagrams: Datagrams = session.datagrams;
  if (datagrams.incomingMaxBufferedDatagrams === undefined)
    datagrams.incomingHighWaterMark = BUFFERED_DATAGRAMS;
  else datagrams.incomingMaxBufferedDatagrams = BUFFERED_DATAGRAMS;
  return { readable: datagrams.readable, writable: datagrams.createWritable?.() ?? datagrams.writable };
}

/** Calls `wasMute` if the server sent no frame, and did not even answer the close. */
export function carry(
  { session, frames, datagrams }: Channel,
  events: SocketEvents,
  wasMute: () => void,
): Socket {
  let hasHeard = false;
  const writer = frames.writable.getWriter();
  let lingering: ReturnType<typeof setTimeout> | undefined;
  const end = (error?: unknown) => {
    events.closed(error instanceof HexshardError ? error : undefined);
    clearTimeout(lingering);
    session.close();
  };
  queueMicrotask(() => events.opened("webtransport"));
  const take = (frame: Uint8Array) => {
    hasHeard = true;
    events.frame(frame);
  };
  const giveUp = () => {
    if (!hasHeard) wasMute();
    session.close();
  };
  readFrames(frames.readable, take).then(end, end);
  readEach(datagrams.readable, (datagram) => events.datagram(datagram)).catch(ignore);
  return {
    send(frame) {
      if ((writer.desiredSize ?? 0) < -MAX_UNSENT_FRAMES) return session.close();
      // A write fails once the server has hung up, but its Close, which says why, is still to be read.
      writer.write(withLength(frame)).catch(ignore);
    },
    sendDatagram: latestOnly(datagrams.writable.getWriter()),
    // Closing the session would discard what has not gone yet, which may be a Bye.
    close() {
      writer.close().catch(ignore);
      lingering ??= setTimeout(giveUp, LINGER_MS);
    },
  };
}

async function readEach(stream: ReadableStream<Uint8Array>, take: (bytes: Uint8Array) => unknown) {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) await take(next.value);
}

function readFrames(stream: ReadableStream<Uint8Array>, take: (frame: Uint8Array) => void): Promise<void> {
  const splitter = new FrameSplitter();
  let count = 0;
  return readEach(stream, async (bytes) => {
    for (const frame of splitter.split(bytes)) {
      take(frame);
      // Whoever awaits the Welcome must get to add their listeners, even if more frames came with it.
      if (++count === 1) await nextTask();
    }
  });
}

/** Not by a timer, which a hidden tab slows. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

/** Each datagram supersedes the last, so while the network is slow only the latest waits. */
function latestOnly(writer: WritableStreamDefaultWriter<Uint8Array>): (datagram: Uint8Array) => void {
  let waiting: Uint8Array | undefined;
  let isWriting = false;
  const drain = async () => {
    isWriting = true;
    while (waiting) {
      const datagram = waiting;
      waiting = undefined;
      await writer.write(datagram).catch(ignore);
    }
    isWriting = false;
  };
  return (datagram) => {
    waiting = datagram;
    if (!isWriting) void drain();
  };
}
