/** Real WebSockets: the browser's own, or those of `ws` in Node. */

import WebSocket from "isomorphic-ws";
import type { Socket, SocketEvents } from "./link.js";

export function openWebSocket(url: string, events: SocketEvents): Socket {
  let socket: WebSocket;
  try {
    socket = new WebSocket(url);
  } catch {
    // A malformed URL, or `ws:` from a secure page, fails like any other connection.
    queueMicrotask(() => events.closed());
    return { send() {}, close() {} };
  }
  socket.binaryType = "arraybuffer";
  socket.onopen = () => events.opened("websocket");
  socket.onmessage = ({ data }) => events.frame(new Uint8Array(data as ArrayBuffer));
  socket.onerror = socket.onclose = () => events.closed();
  return {
    // Browsers log an error for each of the cases that these two avoid.
    send(frame) {
      if (socket.readyState === WebSocket.OPEN) socket.send(frame);
    },
    close() {
      if (socket.readyState === WebSocket.CONNECTING && !("terminate" in socket)) {
        (socket as WebSocket).onopen = ({ target }) => target.close();
      } else {
        socket.close();
      }
    },
  };
}
