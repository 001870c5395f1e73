//! The state of a server that has registered and loaded.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use hexshard_protocol::api::{Action, Broadcast, Hold, Letter, Manifest, Registered};
use hexshard_protocol::{Code, MailId, PlayerId, Refusal};
use hexshard_world::{Block, BlockPos};

use super::blocks::Blocks;
use super::control::Control;
use super::player::Players;
use super::zone_space::ZoneSpace;
use crate::event::{Event, HsEventKind};

/// Requests without an answer, and events unread.
const MAX_OUTSTANDING: usize = 16_384;

#[derive(Clone, Copy)]
pub(in crate::server) struct Settings {
    pub(in crate::server) idle_after: Duration,
    pub(in crate::server) wake_mm: i64,
}

pub(super) struct Opening {
    pub(super) identity: Registered,
    pub(super) place: ZoneSpace,
    pub(super) blocks: Blocks,
    pub(super) game: Manifest,
    pub(super) log_head: u64,
}

/// A request that is committed.
pub(in crate::server) struct Ask {
    pub(in crate::server) request: u64,
    pub(in crate::server) key: Option<String>,
}

/// What an action is for, and so what follows from its outcome.
pub(super) enum ActionPurpose {
    /// With the cell that it has claimed.
    Request(u64, Option<BlockPos>),
    /// Asks whether an earlier copy of a request was applied. If not, the refusal stands.
    Probe(u64, Refusal),
    Save(Hold),
    Release(Hold),
    Take(Option<Hold>, Box<Letter>),
}

#[derive(Default)]
pub(super) struct Commits {
    pub(super) queue: VecDeque<(Action, ActionPurpose)>,
    /// Each with its actor. Empty unless a commit is under way.
    pub(super) sent: Vec<(Option<Hold>, ActionPurpose)>,
    pub(super) sequence: u64,
}

/// Redeeming and releasing take turns. If they overlapped, a player who came straight back could be admitted
/// and then let go by their own earlier release.
#[derive(Default)]
pub(super) struct Admission {
    pub(super) tokens: Vec<(u64, String)>,
    /// Redemptions or releases.
    pub(super) under_way: usize,
    pub(super) was_admitting: bool,
}

#[derive(Default)]
pub(super) struct Broadcasts {
    pub(super) queue: Vec<(u64, Option<PlayerId>, Broadcast)>,
    /// Those with one under way, which keeps each speaker's lines in order. `None` is the game itself.
    pub(super) speaking: BTreeSet<Option<PlayerId>>,
}

/// When each regular call is next due: `None` while one is under way.
pub(super) struct Due {
    pub(super) heartbeat: Option<Instant>,
    pub(super) sync: Option<Instant>,
    pub(super) deregister: Option<Instant>,
    pub(super) checkpoint: Instant,
    pub(super) wake: [Instant; 6],
    /// Something has happened since the last heartbeat or sync was sent.
    pub(super) wants_heartbeat: bool,
    pub(super) wants_sync: bool,
}

pub(in crate::server) struct Run {
    pub(in crate::server) identity: Registered,
    pub(in crate::server) place: ZoneSpace,
    pub(in crate::server) blocks: Blocks,
    pub(in crate::server) players: Players,
    pub(super) game: Manifest,
    pub(super) settings: Settings,
    pub(super) control: Control,
    pub(super) events: VecDeque<Event>,
    pub(super) started: Instant,
    /// As of the last poll.
    pub(super) now: Instant,
    pub(super) due: Due,
    /// Set once the server drains.
    pub(super) drain_by: Option<Instant>,
    pub(super) log_head: u64,
    pub(super) is_reloading: bool,
    pub(super) commits: Commits,
    /// What each cell will hold once the edits under way have committed, and how many those are.
    pub(super) claims: BTreeMap<BlockPos, (Block, u32)>,
    pub(super) admission: Admission,
    pub(super) broadcasts: Broadcasts,
    pub(super) mail_being_taken: BTreeSet<MailId>,
    pub(super) unanswered: BTreeSet<u64>,
    last_request: u64,
}

impl Run {
    pub(super) fn new(opening: Opening, control: Control, settings: Settings) -> Self {
        let (Opening { identity, place, blocks, game, log_head }, now) = (opening, Instant::now());
        let due = Due {
            heartbeat: Some(now),
            sync: Some(now),
            deregister: Some(now + settings.idle_after),
            checkpoint: now,
            wake: [now; 6],
            wants_heartbeat: false,
            wants_sync: false,
        };
        Self {
            identity,
            place,
            blocks,
            players: Players::default(),
            game,
            settings,
            control,
            events: VecDeque::new(),
            started: now,
            now,
            due,
            drain_by: None,
            log_head,
            is_reloading: false,
            commits: Commits::default(),
            claims: BTreeMap::new(),
            admission: Admission::default(),
            broadcasts: Broadcasts::default(),
            mail_being_taken: BTreeSet::new(),
            unanswered: BTreeSet::new(),
            last_request: 0,
        }
    }

    /// Numbers a request and begins it. Whatever `begin` refuses is its answer.
    pub(in crate::server) fn ask(
        &mut self,
        begin: impl FnOnce(&mut Self, u64) -> Result<(), Refusal>,
    ) -> Result<u64, Refusal> {
        if self.unanswered.len() + self.events.len() >= MAX_OUTSTANDING {
            let message = format!("{MAX_OUTSTANDING} requests and events are waiting: poll the server");
            return Err(Refusal::new(Code::TooManyPending, message));
        }
        self.last_request += 1;
        let request = self.last_request;
        self.unanswered.insert(request);
        // With the deregistration sent, a commit could no longer land.
        let is_ending = self.drain_by.is_some() && self.due.deregister.is_none();
        if let Err(refusal) = if is_ending { Err(draining()) } else { begin(self, request) } {
            self.answer(request, Err(refusal));
        }
        Ok(request)
    }

    pub(super) fn answer(&mut self, request: u64, outcome: Result<(), Refusal>) {
        self.unanswered.remove(&request);
        self.events.push_back(Event::answer(request, outcome));
    }

    pub(super) fn tell(&mut self, kind: HsEventKind, player: PlayerId) {
        self.events.push_back(Event::about(kind, player.0));
    }

    pub(super) fn tell_departed(&mut self, player: PlayerId, why: Refusal) {
        self.events.push_back(Event::about(HsEventKind::Departed, player.0).because(why));
    }

    /// For what players ask, so that a drain comes to an end however busy they are.
    pub(super) fn check_open(&self) -> Result<(), Refusal> {
        self.drain_by.map_or(Ok(()), |_| Err(draining()))
    }

    /// The time as an [`hexshard_protocol::checks::Allowance`] counts it.
    pub(super) fn age(&self) -> Duration {
        self.started.elapsed()
    }
}

fn draining() -> Refusal {
    Refusal::new(Code::ZoneDraining, "this server is draining: join again")
}
