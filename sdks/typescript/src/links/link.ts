/** One connection to one server: it says Hello, and turns frames and datagrams into messages and back. */

import { asHexshardError, type Refusal } from "../error.js";
import { type ClientMessage, encodeDatagram, encodeFrames, WIRE_VERSION } from "../wire/client.js";
import { type Datagram, decodeDatagram, decodeFrame, type ServerMessage } from "../wire/server.js";

export type Transport = "websocket" | "webtransport";

export interface Socket {
  send(frame: Uint8Array): void;
  /** It may be dropped, above all in favour of a later one. */
  sendDatagram?(datagram: Uint8Array): void;
  close(): void;
}

export interface SocketEvents {
  opened(transport: Transport): void;
  frame(bytes: Uint8Array): void;
  datagram(bytes: Uint8Array): void;
  closed(reason?: Refusal): void;
}

export interface Sockets {
  /** No event comes before it returns. */
  open(url: string, events: SocketEvents): Socket;
}

/** A seat on a server. */
export interface Ticket {
  readonly serverId: string;
  readonly url: string;
  readonly token: string;
}

export interface LinkEvents {
  /** Throws if the messages make no sense, which ends the link. */
  messages(link: Link, messages: ServerMessage[]): void;
  /** It may be late or a repeat. This throws likewise. */
  datagram(link: Link, datagram: Datagram): void;
  /** At most once, and never after {@link Link.close}. */
  ended(link: Link, reason: Refusal): void;
}

const BROKEN: Refusal = { code: "network", message: "the connection to the server was lost" };

export class Link {
  readonly serverId: string;
  /** Undefined until it has opened. */
  transport: Transport | undefined;
  readonly #socket: Socket;
  #state: "opening" | "open" | "closed" = "opening";

  constructor(
    sockets: Sockets,
    { serverId, url, token }: Ticket,
    session: number,
    private readonly events: LinkEvents,
  ) {
    this.serverId = serverId;
    this.#socket = sockets.open(url, {
      opened: (transport) => {
        this.transport = transport;
        if (this.#state === "opening") this.#state = "open";
        this.send([{ kind: "hello", version: WIRE_VERSION, session, token }]);
      },
      frame: (bytes) => this.#read(() => this.#receive(bytes)),
      datagram: (bytes) => this.#read(() => events.datagram(this, decodeDatagram(bytes))),
      closed: (reason = BROKEN) => this.end(reason),
    });
  }

  /** Messages are dropped unless the socket is open: whatever matters is sent again after a Welcome. */
  send(messages: readonly ClientMessage[]): void {
    if (this.#state === "open") encodeFrames(messages).forEach((frame) => this.#socket.send(frame));
  }

  /** Those that do not fit in one are left out. */
  sendDatagram(messages: readonly ClientMessage[]): void {
    if (this.#state === "open") this.#socket.sendDatagram?.(encodeDatagram(messages));
  }

  close(): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#socket.close();
  }

  /** Closes the link as if the server had. */
  end(reason: Refusal): void {
    if (this.#state === "closed") return;
    this.close();
    this.events.ended(this, reason);
  }

  #read(take: () => void): void {
    if (this.#state === "closed") return;
    try {
      take();
    } catch (error) {
      this.end(asHexshardError(error));
    }
  }

  #receive(frame: Uint8Array): void {
    const messages = decodeFrame(frame);
    const last = messages.at(-1);
    if (last?.kind === "close") messages.pop();
    if (messages.length > 0) this.events.messages(this, messages);
    if (last?.kind === "close") this.end(last.refusal);
  }
}
