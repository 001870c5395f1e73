//! The faults that Hexshard must survive.

use std::time::Duration;

use hexshard_protocol::ServerId;

use crate::net::Host;

/// Each heals by itself once its time is up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The process is killed, its sockets close, and it starts again. A client stays dead.
    Crash(Host, Duration),
    /// A crash that closes no socket.
    PowerCut(Host, Duration),
    /// One zone's server is lost with its sockets, and its node runs on.
    CrashServer(ServerId),
    Pause(Host, Duration),
    Partition(Host, Host, Duration),
    /// Calls, replies, events and border messages to and from the host are lost or overtaken, and its
    /// sockets stall.
    Flaky(Host, Duration),
    /// The host's sockets to or from clients break.
    BreakSockets(Host),
    /// The host's wall clock is set this many seconds away from the true time.
    Skew(Host, i32),
    /// Control forgets heartbeats, seats, queues and start locks.
    LoseLiveStore,
    /// Control forgets which of the owned zone's records have changed, as when an instance is too far behind.
    TrimChangeTable,
    /// The node moves its hexes away and stops. It starts again this long after.
    Drain(usize, Duration),
    /// The node's ticks take longer than they may.
    Overload(usize, Duration),
}

impl Fault {
    pub fn lasts(self) -> Duration {
        match self {
            Self::Crash(_, span)
            | Self::PowerCut(_, span)
            | Self::Pause(_, span)
            | Self::Partition(_, _, span)
            | Self::Flaky(_, span)
            | Self::Drain(_, span)
            | Self::Overload(_, span) => span,
            Self::CrashServer(_)
            | Self::BreakSockets(_)
            | Self::Skew(..)
            | Self::LoseLiveStore
            | Self::TrimChangeTable => Duration::ZERO,
        }
    }
}
