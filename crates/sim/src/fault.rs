//! What can be made to go wrong: faults that Hexshard must survive, and flaws that the checks must catch.

use std::time::Duration;

use hexshard_commit::{Safeguard, Safeguards};

use crate::net::Host;

/// Each heals by itself once its time is up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The process is killed, its sockets close, and it starts again. A client stays dead.
    Crash(Host, Duration),
    /// A crash that closes no socket.
    PowerCut(Host, Duration),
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
    pub(crate) fn lasts(self) -> Duration {
        match self {
            Self::Crash(_, span)
            | Self::PowerCut(_, span)
            | Self::Pause(_, span)
            | Self::Partition(_, _, span)
            | Self::Flaky(_, span)
            | Self::Drain(_, span)
            | Self::Overload(_, span) => span,
            Self::BreakSockets(_) | Self::Skew(..) | Self::LoseLiveStore | Self::TrimChangeTable => {
                Duration::ZERO
            }
        }
    }
}

/// A safeguard taken out of control's commit rules, or out of the node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Flaw {
    /// Control takes commits from servers that have ended.
    NoEpochCheck,
    /// Nodes tell zones that players' requests have committed as soon as they are sent.
    ConfirmBeforeCommit,
    /// Control ignores the keys of actions.
    NoRetryKeys,
    /// Control applies actions that build on ones which it has refused.
    NoDependencies,
    /// Control applies actions that were made from records which another instance has since written.
    NoRevisionCheck,
    /// Control keeps no turn for an instance that has lost a race.
    NoWaitQueue,
}

impl Flaw {
    pub(crate) fn safeguards(self) -> Safeguards {
        Safeguards::without(match self {
            Self::NoEpochCheck => Safeguard::Epochs,
            Self::NoRetryKeys => Safeguard::RetryKeys,
            Self::NoDependencies => Safeguard::Dependencies,
            Self::NoRevisionCheck => Safeguard::Revisions,
            Self::NoWaitQueue => Safeguard::WaitQueue,
            Self::ConfirmBeforeCommit => return Safeguards::default(),
        })
    }
}
