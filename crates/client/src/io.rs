//! The IO that a session asks of its host, and the queues that hold its output.

use std::collections::VecDeque;
use std::fmt;

use hexshard_protocol::wire::{ClientMessage, Message};
use hexshard_protocol::{Refusal, ZoneId};
use hexshard_world::ChunkPos;

use crate::config::Destination;
use crate::event::Event;

pub(crate) const MAX_FRAME_BYTES: usize = 16 * 1024;
const MAX_UNREAD_EVENTS: usize = 16_384;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SocketId(pub u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub u64);

/// The host tries each action once. The session times calls out and retries them.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// `GET` [`Destination::join_path`], and report with [`crate::Session::handle_join`].
    Join { call: CallId, destination: Destination },
    /// `POST` for the chunks, and report with [`crate::Session::handle_chunks`].
    FetchChunks { call: CallId, zone: ZoneId, chunks: Vec<ChunkPos> },
    /// Connect, and send `hello` as the first frame. Report what arrives with [`crate::Session::handle_frame`]
    /// and [`crate::Session::handle_datagram`], and its failure or end with [`crate::Session::handle_closed`].
    Open { socket: SocketId, url: String, hello: Vec<u8> },
    /// Send a frame, as soon as the socket is open.
    Send { socket: SocketId, frame: Vec<u8> },
    /// Asked only of a socket on which a datagram has come. It may be lost.
    SendDatagram { socket: SocketId, datagram: Vec<u8> },
    /// The session has forgotten this socket.
    Close { socket: SocketId },
}

// Written out because a Hello holds a token.
impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Join { call, destination } => write!(f, "Join({call:?}, {destination:?})"),
            Self::FetchChunks { call, zone, chunks } => {
                write!(f, "FetchChunks({call:?}, {zone}, {chunks:?})")
            }
            Self::Open { socket, url, .. } => write!(f, "Open({socket:?}, {url})"),
            Self::Send { socket, frame } => write!(f, "Send({socket:?}, {frame:?})"),
            Self::SendDatagram { socket, datagram } => write!(f, "SendDatagram({socket:?}, {datagram:?})"),
            Self::Close { socket } => write!(f, "Close({socket:?})"),
        }
    }
}

/// Why a call to the HTTP API gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// No answer came, or none that could be read.
    #[error("{0}")]
    Unreachable(String),
}

impl Failure {
    /// Whether the same call may well succeed in a moment.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Refused(refusal) => matches!(refusal.code.http_status(), 408 | 429 | 500..),
            Self::Unreachable(_) => true,
        }
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) actions: VecDeque<Action>,
    pub(crate) events: VecDeque<Event>,
    last_id: u64,
}

impl Outbox {
    pub(crate) fn new_call(&mut self) -> CallId {
        self.last_id += 1;
        CallId(self.last_id)
    }

    pub(crate) fn open(&mut self, url: String, hello: &ClientMessage) -> SocketId {
        self.last_id += 1;
        let socket = SocketId(self.last_id);
        self.actions.push_back(Action::Open { socket, url, hello: hello.to_frame() });
        socket
    }

    /// Messages in a row for one socket share a frame, and so a system call.
    pub(crate) fn send(&mut self, socket: SocketId, message: &ClientMessage) {
        let bytes = message.to_frame();
        match self.actions.back_mut() {
            Some(Action::Send { socket: last, frame })
                if *last == socket && frame.len() + bytes.len() <= MAX_FRAME_BYTES =>
            {
                frame.extend(bytes);
            }
            _ => self.actions.push_back(Action::Send { socket, frame: bytes }),
        }
    }

    pub(crate) fn close(&mut self, socket: SocketId) {
        self.actions.push_back(Action::Close { socket });
    }

    pub(crate) fn tell(&mut self, event: Event) {
        if self.events.len() == MAX_UNREAD_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}
