/** Opens each connection on the transport that the caller chose, or else on the best one that works. */

import { HexshardError, type Refusal } from "../error.js";
import type { Socket, SocketEvents, Sockets, Transport } from "./link.js";
import { fetchOffer, type Offer } from "./offer.js";
import { within } from "./patience.js";
import { openWebSocket } from "./socket.js";
import { carry, type Channel, handshake } from "./webtransport.js";

export type TransportChoice = "auto" | Transport;

/** For the offer, and again for the handshake. */
const PATIENCE_MS = 1500;
/** The same where there is nothing to fall back on. */
const LONG_PATIENCE_MS = 4500;
const RETRY_AFTER_MS = 300_000;

const UNSUPPORTED: Refusal = {
  code: "no_webtransport",
  message: 'there is no WebTransport outside secure pages in browsers that have it: use the transport "auto"',
};
const UNREACHED: Refusal = {
  code: "no_webtransport",
  message: 'the server offers no WebTransport, or UDP does not reach it: use the transport "auto"',
};

/** When each offer could not be taken up, by its hashes. A server that has started again makes a new one. */
const failedAt = new Map<string, number>();

export function socketsFor(choice: TransportChoice): Sockets {
  const isSupported = typeof globalThis.WebTransport === "function";
  switch (choice) {
    case "auto":
      return { open: isSupported ? openEither : openWebSocket };
    case "websocket":
      return { open: openWebSocket };
    case "webtransport":
      if (!isSupported) throw new HexshardError(UNSUPPORTED);
      return { open: openWebTransport };
    default:
      throw new RangeError(`${choice} is not a transport: give "auto", "websocket" or "webtransport"`);
  }
}

function openEither(url: string, events: SocketEvents): Socket {
  return onceOpen(tryBriefly(url), events, () => openWebSocket(url, events));
}

function openWebTransport(url: string, events: SocketEvents): Socket {
  return onceOpen(insist(url), events, () => void events.closed(UNREACHED));
}

/** A socket that can be closed before it is known which kind it will be. */
function onceOpen(
  opening: Promise<Channel | undefined>,
  events: SocketEvents,
  otherwise: () => Socket | undefined,
): Socket {
  let socket: Socket | undefined;
  let isClosed = false;
  void opening.then((channel) => {
    if (isClosed) return channel?.session.close();
    // Some firewalls let a handshake through and nothing after it.
    socket = channel ? carry(channel, events, () => rememberFailure(channel.offer)) : otherwise();
  });
  return {
    send: (frame) => socket?.send(frame),
    sendDatagram: (datagram) => socket?.sendDatagram?.(datagram),
    close() {
      isClosed = true;
      socket?.close();
    },
  };
}

async function insist(url: string): Promise<Channel | undefined> {
  const offer = await within(LONG_PATIENCE_MS, (signal) => fetchOffer(url, signal));
  return offer && within(LONG_PATIENCE_MS, (signal) => handshake(offer, signal));
}

/** Where UDP is shut, only the first connection to a server waits. */
async function tryBriefly(url: string): Promise<Channel | undefined> {
  const offer = await within(PATIENCE_MS, (signal) => fetchOffer(url, signal));
  if (!offer || hasFailedLately(offer)) return undefined;
  const channel = await within(PATIENCE_MS, (signal) => handshake(offer, signal));
  if (!channel) rememberFailure(offer);
  return channel;
}

function rememberFailure({ hashes }: Offer): void {
  failedAt.set(hashes.join(), performance.now());
}

function hasFailedLately({ hashes }: Offer): boolean {
  for (const [key, at] of failedAt) {
    if (performance.now() - at > RETRY_AFTER_MS) failedAt.delete(key);
  }
  return failedAt.has(hashes.join());
}
