//! What travels between hosts.

use std::fmt;

use hexshard_client::SocketId;
use hexshard_protocol::api::{Commit, ControlEvent, Operation};
use hexshard_protocol::{NodeId, Refusal, ServerId};
use hexshard_zone::Call;

use crate::api::{Request, Response};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Control,
    Node(usize),
    /// One session. Each login is a new client.
    Client(usize),
}

impl Host {
    /// A node's name is also its address.
    pub fn at(url: &str) -> Self {
        let index = url.strip_prefix("node").and_then(|index| index.parse().ok());
        Self::Node(index.expect("control gives out only the addresses that nodes registered"))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Control => f.write_str("control"),
            Self::Node(index) => write!(f, "node{index}"),
            Self::Client(index) => write!(f, "client{index}"),
        }
    }
}

pub struct Packet {
    pub from: Host,
    pub to: Host,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    /// The number pairs a request with its response.
    Request(u64, Box<Request>),
    Response(u64, Box<Result<Response, Refusal>>),
    Event(NodeId, ControlEvent),
    /// An envelope, encoded as a border link carries it.
    Border(ServerId, Vec<u8>),
    /// With the frame that holds the `Hello`, and whether the socket has datagrams.
    Open(SocketId, Vec<u8>, bool),
    Frame(SocketId, Vec<u8>),
    Datagram(SocketId, Vec<u8>),
    Closed(SocketId),
    /// A host's call to itself. One that it no longer expects is stale.
    Timer(u64),
}

impl Packet {
    pub fn request(&self) -> Option<&Request> {
        if let Body::Request(_, request) = &self.body { Some(request) } else { None }
    }

    pub fn commit(&self) -> Option<&Commit> {
        if let Request::Zone(Call::Commit(commit)) = self.request()? { Some(commit) } else { None }
    }

    /// Whether it is a commit with such an operation.
    pub fn commits(&self, is_such: impl Fn(&Operation) -> bool) -> bool {
        self.commit().is_some_and(|commit| commit.actions.iter().flat_map(|it| &it.operations).any(is_such))
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        if let Body::Response(_, response) = &self.body { response.as_ref().as_ref().err() } else { None }
    }

    pub fn is_event(&self) -> bool {
        matches!(self.body, Body::Event(..))
    }

    pub fn is_border_message(&self) -> bool {
        matches!(self.body, Body::Border(..))
    }
}
