//! One WebSocket, polled on its session's task.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use crate::tls;

/// The library clears its whole buffer before every read, and one process may hold thousands of sockets.
const READ_BUFFER_BYTES: usize = 4096;
const MAX_MESSAGE_BYTES: usize = 8 << 20;
const MAX_UNSENT_FRAMES: usize = 1024;

type Stream = Box<WebSocketStream<MaybeTlsStream<TcpStream>>>;

enum State {
    Opening(BoxFuture<'static, Result<Stream, Error>>),
    Open(Stream),
}

pub(super) struct Socket {
    state: State,
    unsent: VecDeque<Vec<u8>>,
    needs_flush: bool,
}

impl Socket {
    pub(super) fn open(url: String, hello: Vec<u8>) -> Self {
        let opening = async move {
            let config = WebSocketConfig::default()
                .read_buffer_size(READ_BUFFER_BYTES)
                .max_message_size(Some(MAX_MESSAGE_BYTES))
                .max_frame_size(Some(MAX_MESSAGE_BYTES));
            let connector =
                if url.starts_with("wss:") { Connector::Rustls(tls::config()) } else { Connector::Plain };
            let (stream, _) = connect_async_tls_with_config(url, Some(config), true, Some(connector)).await?;
            Ok(Box::new(stream))
        };
        Self { state: State::Opening(opening.boxed()), unsent: VecDeque::from([hello]), needs_flush: false }
    }

    pub(super) fn send(&mut self, frame: Vec<u8>) {
        self.unsent.push_back(frame);
    }

    /// Writes what it can, then gives the next frame, or why there will be none.
    pub(super) fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Result<Bytes, String>> {
        if self.unsent.len() > MAX_UNSENT_FRAMES {
            return Poll::Ready(Err("the server has stopped reading".into()));
        }
        // A write fails once the server has hung up, but its Close, which says why, is still to be read.
        if let Poll::Ready(Err(error)) = self.poll_write(cx) {
            if matches!(self.state, State::Opening(_)) {
                return Poll::Ready(Err(error.to_string()));
            }
            self.unsent.clear();
            self.needs_flush = false;
        }
        let State::Open(stream) = &mut self.state else { return Poll::Pending };
        loop {
            return Poll::Ready(match ready!(stream.poll_next_unpin(cx)) {
                Some(Ok(Message::Binary(frame))) => Ok(frame),
                Some(Ok(Message::Close(_))) | None => Err("the server hung up".into()),
                Some(Ok(_)) => continue,
                Some(Err(error)) => Err(error.to_string()),
            });
        }
    }

    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        let stream = loop {
            match &mut self.state {
                State::Opening(opening) => self.state = State::Open(ready!(opening.poll_unpin(cx))?),
                State::Open(stream) => break stream,
            }
        };
        while !self.unsent.is_empty() {
            ready!(stream.poll_ready_unpin(cx))?;
            stream.start_send_unpin(Message::binary(self.unsent.pop_front().unwrap_or_default()))?;
            self.needs_flush = true;
        }
        if self.needs_flush {
            ready!(stream.poll_flush_unpin(cx))?;
            self.needs_flush = false;
        }
        Poll::Ready(Ok(()))
    }
}
