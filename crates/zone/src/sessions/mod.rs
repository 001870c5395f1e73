//! Clients: their sockets, their inputs, and what is sent to each alone.

mod connections;
mod frames;
mod hands;
mod inputs;
mod messages;
mod movement;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub(crate) use connections::ClientRequest;
use connections::Connection;
pub(crate) use frames::clock;
use hexshard_protocol::api::Hold;
use hexshard_protocol::wire::Terms;
use hexshard_protocol::{Code, PlayerId, Refusal};
use hexshard_world::Controls;
use inputs::InputQueue;
use movement::Actions;
pub(crate) use movement::{Driving, Swing};

use crate::io::ConnectionId;
use crate::io::border::{Progress, RequestId};
use crate::replication::Viewpoint;
use crate::table::{Table, TableSet};
use crate::transient::{Magazine, Transient};

pub(crate) fn logged_out() -> Refusal {
    Refusal::new(Code::Left, "you have logged out")
}

pub(crate) fn replaced() -> Refusal {
    Refusal::new(Code::Replaced, "this account has logged in somewhere else")
}

#[derive(Default)]
pub(crate) struct Sessions {
    /// One for each player that the zone holds.
    sessions: Table<PlayerId, Session>,
    connections: Table<ConnectionId, Connection>,
    with_datagrams: TableSet<ConnectionId>,
    /// The crossing tokens that have been shown, and until when to remember each.
    used_tokens: BTreeMap<String, Duration>,
    /// The players who have just been given a new connection.
    attached: VecDeque<Hold>,
    actions: Actions,
}

struct Session {
    presence: Presence,
    /// When the latest login that has been redeemed here said `Hello`.
    greeted_at: Option<Duration>,
    progress: Progress,
    transient: Transient,
    inputs: InputQueue,
    ticks_without_input: u32,
    /// Of the latest input.
    controls: Controls,
    is_logging_out: bool,
}

enum Presence {
    Connected(Client),
    /// The body waits. If its client is still expected, a standby connection may claim it.
    Away {
        since: Duration,
        is_expected: bool,
    },
}

struct Client {
    connection: ConnectionId,
    heard_at: Duration,
    /// `None` until the client has had its `Welcome`.
    viewpoint: Option<Viewpoint>,
    ping: Option<u32>,
    requests_this_tick: u32,
    /// As last sent.
    terms: Option<Terms>,
    bag_version: Option<u64>,
    magazine: Option<Magazine>,
    /// Messages for this client alone, for its next frame.
    outbox: Vec<u8>,
}

impl Session {
    fn client(&mut self) -> Option<&mut Client> {
        match &mut self.presence {
            Presence::Connected(client) => Some(client),
            Presence::Away { .. } => None,
        }
    }

    /// Drops the inputs of the session before. Allowances stay, so a new login earns none.
    fn begin(&mut self, number: u32) {
        let Progress { credit_us, swing_cooldown_ticks, .. } = self.progress;
        self.progress =
            Progress { session: Some(number), credit_us, swing_cooldown_ticks, ..Progress::default() };
        self.inputs = InputQueue::default();
    }
}

impl Sessions {
    pub(crate) fn add(&mut self, player_id: PlayerId, now: Duration) {
        let session = Session {
            presence: Presence::Away { since: now, is_expected: true },
            greeted_at: None,
            progress: Progress::default(),
            transient: Transient::default(),
            inputs: InputQueue::default(),
            ticks_without_input: 0,
            controls: Controls::default(),
            is_logging_out: false,
        };
        self.sessions.insert(player_id, session);
    }

    /// Their connection must have been closed.
    pub(crate) fn remove(&mut self, player_id: PlayerId) {
        self.sessions.swap_remove(&player_id);
    }

    fn client(&mut self, player_id: PlayerId) -> Option<&mut Client> {
        self.sessions.get_mut(&player_id)?.client()
    }

    pub(crate) fn poll_attached(&mut self) -> Option<Hold> {
        self.attached.pop_front()
    }

    pub(crate) fn is_connected(&self, player_id: PlayerId) -> bool {
        self.sessions
            .get(&player_id)
            .is_some_and(|session| matches!(session.presence, Presence::Connected(_)))
    }

    /// Since when the player has had no client.
    pub(crate) fn away_since(&self, player_id: PlayerId) -> Option<Duration> {
        let Presence::Away { since, .. } = self.sessions.get(&player_id)?.presence else { return None };
        Some(since)
    }

    /// Those who are away or are logging out.
    pub(crate) fn absent(&self) -> impl Iterator<Item = PlayerId> {
        let is_absent = |it: &Session| it.is_logging_out || matches!(it.presence, Presence::Away { .. });
        self.sessions.iter().filter(move |(_, session)| is_absent(session)).map(|(&player_id, _)| player_id)
    }

    /// Whether the player has arrived, and their client has yet to.
    pub(crate) fn is_expected(&self, player_id: PlayerId) -> bool {
        self.sessions
            .get(&player_id)
            .is_some_and(|it| matches!(it.presence, Presence::Away { is_expected: true, .. }))
    }

    /// Starts the wait afresh for everyone who is away.
    pub(crate) fn restart_waits(&mut self, now: Duration) {
        for session in self.sessions.values_mut() {
            if let Presence::Away { since, .. } = &mut session.presence {
                *since = now;
            }
        }
    }

    pub(crate) fn is_logging_out(&self, player_id: PlayerId) -> bool {
        self.sessions.get(&player_id).is_some_and(|session| session.is_logging_out)
    }

    pub(crate) fn set_logging_out(&mut self, player_id: PlayerId, is_logging_out: bool) {
        if let Some(session) = self.sessions.get_mut(&player_id) {
            session.is_logging_out = is_logging_out;
        }
    }

    pub(crate) fn progress(&self, player_id: PlayerId) -> Progress {
        self.sessions.get(&player_id).map(|session| session.progress).unwrap_or_default()
    }

    /// Takes the progress that the player's last server had made, unless this one has got further. Says whether it did.
    pub(crate) fn catch_up(&mut self, player_id: PlayerId, progress: Progress) -> bool {
        let Some(Session { progress: known, .. }) = self.sessions.get_mut(&player_id) else { return false };
        let is_behind = known.session.is_none_or(|number| progress.session == Some(number))
            && known.last_input <= progress.last_input;
        if is_behind {
            *known = progress;
        }
        is_behind
    }

    pub(crate) fn transient(&self, player_id: PlayerId) -> Transient {
        self.sessions.get(&player_id).map(|session| session.transient.clone()).unwrap_or_default()
    }

    /// Takes what the player's last server had. Unless `is_latest`, the player has moved on since, and only what they
    /// had spent counts. Uses that were waiting there count as made in the tick before `tick`.
    pub(crate) fn carry_on(
        &mut self,
        player_id: PlayerId,
        mut carried: Transient,
        is_latest: bool,
        tick: u32,
    ) {
        let Some(session) = self.sessions.get_mut(&player_id) else { return };
        carried.uses.retain(|it| it.player_id == player_id && it.eye.is_in_range() && it.feet.is_in_range());
        for item_use in &mut carried.uses {
            item_use.tick = tick.wrapping_sub(1);
        }
        if is_latest {
            session.transient = carried;
            session.transient.adjustments.restate();
        } else {
            session.transient.gear = carried.gear;
            session.transient.uses.append(&mut carried.uses);
        }
    }

    /// The store keeps no key for a request that has changed nothing, so a copy of it is known by this. One that
    /// `is_transient` is known by its order.
    pub(crate) fn remember_unkeyed(&mut self, id: RequestId, is_transient: bool) {
        let progress = self.sessions.get_mut(&id.player_id).map(|session| &mut session.progress);
        match progress.filter(|progress| progress.session == Some(id.session)) {
            Some(Progress { last_transient_request: last, .. }) if is_transient => {
                *last = id.number.max(*last)
            }
            Some(progress) => progress.unkeyed.insert(id.number),
            None => {}
        }
    }

    /// A player whose inputs have stopped for half a second has let go.
    pub(crate) fn held_controls(&self, player_id: PlayerId) -> Controls {
        let session = self.sessions.get(&player_id).filter(|session| session.ticks_without_input < 10);
        session.map(|session| session.controls).unwrap_or_default()
    }
}
