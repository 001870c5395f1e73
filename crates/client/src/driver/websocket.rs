//! A WebSocket, of which each message is a frame.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use super::arrival::MAX_FRAME_BYTES;
use crate::tls;

/// The library clears its whole buffer before every read, and one process may hold thousands of sockets.
const READ_BUFFER_BYTES: usize = 4096;

pub(super) struct WebSocket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    needs_flush: bool,
}

impl WebSocket {
    pub(super) async fn open(url: String) -> Result<Self, String> {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_message_size(Some(MAX_FRAME_BYTES))
            .max_frame_size(Some(MAX_FRAME_BYTES));
        let connector =
            if url.starts_with("wss:") { Connector::Rustls(tls::config()) } else { Connector::Plain };
        let connected = connect_async_tls_with_config(url, Some(config), true, Some(connector)).await;
        Ok(Self { stream: connected.map_err(|error| error.to_string())?.0, needs_flush: false })
    }

    /// `None` if the socket takes no more.
    pub(super) fn poll_write(
        &mut self,
        cx: &mut Context<'_>,
        unsent: &mut VecDeque<Vec<u8>>,
    ) -> Poll<Option<()>> {
        while !unsent.is_empty() {
            let started = ready!(self.stream.poll_ready_unpin(cx)).and_then(|()| {
                self.stream.start_send_unpin(Message::binary(unsent.pop_front().unwrap_or_default()))
            });
            if started.is_err() {
                return Poll::Ready(None);
            }
            self.needs_flush = true;
        }
        let flushed = if self.needs_flush { ready!(self.stream.poll_flush_unpin(cx)) } else { Ok(()) };
        self.needs_flush = false;
        Poll::Ready(flushed.ok())
    }

    pub(super) fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Result<Bytes, String>> {
        loop {
            return Poll::Ready(match ready!(self.stream.poll_next_unpin(cx)) {
                Some(Ok(Message::Binary(frame))) => Ok(frame),
                Some(Ok(Message::Close(_))) | None => Err("the server hung up".into()),
                Some(Ok(_)) => continue,
                Some(Err(error)) => Err(error.to_string()),
            });
        }
    }
}
