/** A reverse proxy on loopback that serves one server under a path prefix, WebSockets too. */

import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { pipeline } from "node:stream";

const PREFIX = "/games/hexshard";

/** Bytes that the server has sent, as they crossed the socket. */
export interface Delivery {
  /** By `Date.now()`. */
  at: number;
  /** Of the request, without the prefix. */
  path: string;
  bytes: number;
}

export class PrefixProxy {
  /** The server's port. */
  port = 0;
  /** The paths of the WebSockets that it has passed on. */
  readonly upgrades: string[] = [];
  readonly deliveries: Delivery[] = [];
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer((request, response) => {
    const { url = "", method, headers } = request;
    if (!url.startsWith(`${PREFIX}/`)) return void response.writeHead(404).end();
    const onward = forward({
      host: "127.0.0.1",
      port: this.port,
      path: url.slice(PREFIX.length),
      method,
      headers,
    });
    onward.on("response", (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => {});
      this.#note(url, reply.rawHeaders.join(": "));
      reply.on("data", (data) => this.#note(url, data));
    });
    request.pipe(onward).on("error", () => response.destroy());
  });

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${PREFIX}`;
  }

  async start(): Promise<this> {
    this.#server.on("connection", (socket) => this.#sockets.add(socket));
    this.#server.on("upgrade", ({ url = "", headers }, socket) => {
      if (!url.startsWith(`${PREFIX}/`)) return void socket.destroy();
      this.upgrades.push(url);
      const onward = connect(this.port, "127.0.0.1");
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      onward.write(`GET ${url.slice(PREFIX.length)} HTTP/1.1\r\n${lines.join("")}\r\n`);
      pipeline(socket, onward, socket, () => {});
      onward.on("data", (data) => this.#note(url, data));
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  /** Breaks every connection. */
  cut(): void {
    this.#sockets.forEach((socket) => socket.destroy());
    this.#sockets.clear();
  }

  stop(): void {
    this.#server.close();
    this.cut();
  }

  #note(url: string, { length: bytes }: Buffer | string): void {
    this.deliveries.push({ at: Date.now(), path: url.slice(PREFIX.length), bytes });
  }
}
