//! Everything that enters or leaves a zone. The host does the IO; the zone decides what it means.

pub(crate) mod border;

use hexshard_protocol::api::{
    Commit, Committed, ControlEvent, Deregistration, HeldPlayer, LoadRequest, Loaded, Peer, Redemption,
    Reservation, ScriptFault, SeatsRequest, SyncRequest, Synced, WakeRequest, Woken,
};
use hexshard_protocol::{Refusal, VisitClaims};
use serde::Serialize;

pub use border::Envelope;

use crate::rules::Game;

/// Chosen by the host, and never reused within a zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub(crate) u64);

pub enum Event {
    /// A socket has said `Hello` with a token for this server, whose signature and expiry the host checked.
    Connected {
        connection: ConnectionId,
        claims: VisitClaims,
        token: String,
        session: u32,
        /// Whether it can carry datagrams too.
        has_datagrams: bool,
    },
    /// The socket is gone, or the host has closed it.
    Disconnected {
        connection: ConnectionId,
    },
    /// What came of a [`Call`]. The host tries once; the zone times calls out and retries them.
    Answered {
        call: CallId,
        answer: Result<Reply, CallError>,
    },
    /// An event of control's stream that names this server, or `Ready`.
    Control(ControlEvent),
    /// Whether the host's heartbeats are getting through. False once they have failed for so long that
    /// control may have given the zone to another server.
    Lease {
        held: bool,
    },
    Border(Envelope),
    /// The game to play from now on. Give it before the first tick, and again for each new revision.
    Game(Game),
    /// Save everyone, deregister, and send the clients to the zone's next server.
    Drain,
}

#[derive(Debug)]
pub enum Output {
    /// `POST` the call to its path, and report back with [`Event::Answered`].
    Call { id: CallId, call: Call },
    /// Deliver in order if possible. Loss is fine: zones notice a gap and start afresh.
    Border { to: Peer, envelope: Envelope },
    /// Send a frame now, between two ticks.
    Send { connection: ConnectionId, frame: Vec<u8> },
    /// Send this last frame after everything else, then close the socket. The zone has forgotten it.
    Close { connection: ConnectionId, frame: Vec<u8> },
    /// A hook has failed, and was undone. Log it, and report it to control.
    Fault(ScriptFault),
    /// The last output. Every connection has been closed, and the zone can be dropped.
    Stopped(StopReason),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    Idle,
    Drained,
    /// Control no longer counts this server as live.
    Fenced,
}

/// An update for one client. The two parts in a row are one frame.
#[derive(Debug, Clone, Copy)]
pub struct Frame<'a> {
    pub connection: ConnectionId,
    pub own: &'a [u8],
    /// The same bytes for every viewer in the same cell.
    pub shared: &'a [u8],
    /// Whether it may be lost, repeated or overtaken. Only a connection that has datagrams is given such.
    pub is_datagram: bool,
}

/// A request to control's server API. It serialises as the request's JSON body.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Call {
    Redeem(Redemption),
    Commit(Commit),
    Sync(SyncRequest),
    Load(LoadRequest),
    Wake(WakeRequest),
    Reserve(SeatsRequest),
    Unreserve(SeatsRequest),
    Deregister(Deregistration),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Redeemed(Box<HeldPlayer>),
    Committed(Committed),
    Synced(Synced),
    Loaded(Box<Loaded>),
    Woken(Woken),
    Reserved(Reservation),
    /// For `Unreserve` and `Deregister`.
    Done,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CallError {
    /// Control answered with a 4xx status, and did nothing.
    Refused(Refusal),
    /// No answer, or a 5xx status: the call may or may not have taken effect.
    Unknown,
}

impl Call {
    pub fn path(&self) -> &'static str {
        match self {
            Self::Redeem(_) => "/api/zones/servers/redeem",
            Self::Commit(_) => "/api/zones/servers/commit",
            Self::Sync(_) => "/api/zones/servers/sync",
            Self::Load(_) => "/api/zones/servers/load",
            Self::Wake(_) => "/api/zones/servers/wake",
            Self::Reserve(_) => "/api/zones/servers/reserve",
            Self::Unreserve(_) => "/api/zones/servers/unreserve",
            Self::Deregister(_) => "/api/zones/servers/deregister",
        }
    }

    /// Reads the body of a successful response to this call.
    pub fn parse_reply(&self, body: &[u8]) -> Result<Reply, serde_json::Error> {
        match self {
            Self::Redeem(_) => serde_json::from_slice(body).map(Reply::Redeemed),
            Self::Commit(_) => serde_json::from_slice(body).map(Reply::Committed),
            Self::Sync(_) => serde_json::from_slice(body).map(Reply::Synced),
            Self::Load(_) => serde_json::from_slice(body).map(Reply::Loaded),
            Self::Wake(_) => serde_json::from_slice(body).map(Reply::Woken),
            Self::Reserve(_) => serde_json::from_slice(body).map(Reply::Reserved),
            Self::Unreserve(_) | Self::Deregister(_) => Ok(Reply::Done),
        }
    }
}
