//! One connection to a server, on whichever transport works. It is polled on its session's task.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::arrival::Arrival;
use super::websocket::WebSocket;
use super::webtransport::WebTransport;
use crate::config::Transport;

const MAX_UNSENT_FRAMES: usize = 1024;

enum State {
    Opening(BoxFuture<'static, Result<State, String>>),
    WebSocket(Box<WebSocket>),
    WebTransport(Box<WebTransport>),
}

pub(super) struct Socket {
    state: State,
    unsent: VecDeque<Vec<u8>>,
}

impl Socket {
    pub(super) fn open(url: String, hello: Vec<u8>, transport: Transport) -> Self {
        let opening = async move {
            let preferred = match transport {
                Transport::Auto => WebTransport::try_briefly(&url).await,
                Transport::WebSocket => None,
                Transport::WebTransport => Some(WebTransport::open(&url).await?),
            };
            Ok(match preferred {
                Some(session) => State::WebTransport(session.into()),
                None => State::WebSocket(WebSocket::open(url).await?.into()),
            })
        };
        Self { state: State::Opening(opening.boxed()), unsent: VecDeque::from([hello]) }
    }

    pub(super) fn send(&mut self, frame: Vec<u8>) {
        self.unsent.push_back(frame);
    }

    pub(super) fn send_datagram(&self, datagram: &[u8]) {
        if let State::WebTransport(session) = &self.state {
            session.send_datagram(datagram);
        }
    }

    /// Writes what it can, then gives what has arrived next, or why nothing will.
    pub(super) fn poll_arrival(&mut self, cx: &mut Context<'_>) -> Poll<Result<Arrival, String>> {
        if self.unsent.len() > MAX_UNSENT_FRAMES {
            return Poll::Ready(Err("the server has stopped reading".into()));
        }
        loop {
            let (written, arrival) = match &mut self.state {
                State::Opening(opening) => {
                    self.state = ready!(opening.poll_unpin(cx))?;
                    continue;
                }
                State::WebSocket(socket) => {
                    (socket.poll_write(cx, &mut self.unsent), socket.poll_frame(cx).map_ok(Arrival::Frame))
                }
                State::WebTransport(session) => {
                    (session.poll_write(cx, &mut self.unsent), session.poll_arrival(cx))
                }
            };
            // A write fails once the server has hung up, but its Close, which says why, is still to be read.
            if written == Poll::Ready(None) {
                self.unsent.clear();
            }
            return arrival;
        }
    }
}
