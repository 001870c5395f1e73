//! What a node keeps. A crash loses all of its [`Process`].

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use hexshard_client::SocketId;
use hexshard_protocol::api::{Commit, NodeRegistered, Peer, Registration, ScriptFault, ZoneStatus};
use hexshard_protocol::{ServerId, ZoneId};
use hexshard_zone::{CallId, ConnectionId, Reply, Zone, ZoneSettings};

use crate::api::Request;
use crate::game::HostedGame;
use crate::net::{Clock, Host, Net};

pub(super) type Socket = (Host, SocketId);

/// Answers a commit before control has, if it gives anything. The simulator shows with this that it would notice.
pub type EarlyReply = fn(&Commit) -> Option<Reply>;

#[derive(Clone)]
pub(crate) struct NodeSetup {
    pub(crate) zones: ZoneSettings,
    pub(crate) game: Option<HostedGame>,
    pub(crate) early_reply: Option<EarlyReply>,
}

pub(super) struct Hosted {
    pub(super) zone: Zone,
    pub(super) identity: Peer,
    pub(super) sockets: BTreeMap<ConnectionId, Socket>,
    pub(super) timer: u64,
    /// On the node's steady clock.
    pub(super) tick_at: Duration,
    pub(super) is_told_to_drain: bool,
}

/// Why a call to control was made.
pub(super) enum PendingCall {
    RegisterNode,
    Heartbeat { draining: bool, listed: Vec<(ServerId, ZoneStatus)> },
    Register { registration: Registration, key: u64, tries: u32 },
    Load(Peer),
    Zone(ServerId, CallId),
}

/// One registration with control.
pub(super) struct Term {
    pub(super) registered: NodeRegistered,
    pub(super) renewed_at: Duration,
    pub(super) has_lease: bool,
}

#[derive(Default)]
pub(super) struct Process {
    pub(super) zones: BTreeMap<ServerId, Hosted>,
    pub(super) term: Option<Term>,
    /// When to register or send a heartbeat next. `None` while that call is under way.
    pub(super) report_at: Option<Duration>,
    /// With the server, once it is registered.
    pub(super) starting: BTreeMap<ZoneId, Option<ServerId>>,
    /// Each with the time at which it is given up.
    pub(super) pending_calls: BTreeMap<u64, (PendingCall, Duration)>,
    pub(super) connections: BTreeMap<Socket, (ServerId, ConnectionId)>,
    /// How long to stay down once drained.
    pub(super) drain: Option<Duration>,
    pub(super) is_drain_announced: bool,
}

pub(crate) struct Node {
    pub(super) process: Process,
    pub(crate) clock: Clock,
    pub(crate) overloaded_until: Duration,
    pub(super) host: Host,
    pub(super) setup: NodeSetup,
    pub(super) script_faults: VecDeque<(ZoneId, ScriptFault)>,
    pub(super) is_up: bool,
    /// Whether the machine answers for a process that is down, by refusing connections.
    pub(super) has_power: bool,
    /// For the next upkeep, or while down for the restart.
    pub(super) timer: u64,
}

impl Node {
    pub(crate) fn new(host: Host, setup: NodeSetup, net: &mut Net) -> Self {
        let (clock, timer) = (net.new_clock(), net.set_timer(host, net.now));
        let (process, overloaded_until, script_faults) = Default::default();
        Self {
            process,
            clock,
            overloaded_until,
            host,
            setup,
            script_faults,
            is_up: false,
            has_power: true,
            timer,
        }
    }

    /// Each with the number of its bodies.
    pub(crate) fn servers(&self) -> impl Iterator<Item = (ServerId, usize)> {
        self.process.zones.iter().map(|(&server, hosted)| (server, hosted.zone.player_count() as usize))
    }

    pub(crate) fn take_script_fault(&mut self) -> Option<(ZoneId, ScriptFault)> {
        self.script_faults.pop_front()
    }

    pub(super) fn call(&mut self, pending: PendingCall, request: Request, patience: Duration, net: &mut Net) {
        self.process.pending_calls.insert(net.call(self.host, request), (pending, net.now + patience));
    }

    /// The set of servers has changed, which control should hear at once.
    pub(super) fn report_soon(&mut self) {
        self.process.report_at = self.process.report_at.map(|_| Duration::ZERO);
    }
}
