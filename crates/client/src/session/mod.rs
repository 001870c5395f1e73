//! One player's stay in a world or a zone, as a state machine: `handle_*` takes input and `poll_*` gives output.
//!
//! It reads no clock and draws no randomness but from its seed, so the same calls give the same results.

mod datagrams;
mod frames;
mod hands;
mod inputs;
mod joining;
mod lines;
mod picking;
mod sightings;
mod view;

use std::collections::BTreeMap;
use std::time::Duration;

use hands::Hands;
pub use hands::Magazine;
use hexshard_protocol::ItemId;
use hexshard_protocol::api::ServedChunk;
use hexshard_protocol::wire::{ClientMessage, Request, Terms, Welcome};
use hexshard_world::Block;
use inputs::Pacing;
use joining::Joining;
pub use picking::Pick;
pub use view::{Driven, Stats, Status};

use crate::blocks::Blocks;
use crate::config::Config;
use crate::entities::{Entities, TickClock, Timeline};
use crate::event::{Border, Ending, Event};
use crate::interface::{Interface, UniqueItem};
use crate::io::{Action, CallId, Failure, Outbox};
use crate::links::{Links, Role};
use crate::prediction::{Prediction, Rules};
use crate::projectiles::Projectiles;
use crate::requests::{RequestError, RequestId, Requests};

/// Timeouts are checked this often when no input is due sooner.
const UPKEEP_INTERVAL: Duration = Duration::from_millis(100);
const GOODBYE_WAIT: Duration = Duration::from_secs(2);

enum SessionPhase {
    Open,
    /// Bye has been sent.
    Leaving {
        until: Duration,
    },
    Closed(Ending),
}

/// Every `now` is the time since any fixed moment, and never runs backwards.
pub struct Session {
    config: Config,
    /// Scopes the numbers of inputs and requests.
    number: u32,
    phase: SessionPhase,
    upkeep_at: Duration,
    links: Links,
    joining: Joining,
    welcome: Option<Box<Welcome>>,
    terms: Option<Box<Terms>>,
    rules: Rules,
    /// The active connection's.
    clock: Option<TickClock>,
    /// Of the same ticks.
    timeline: Option<Timeline>,
    /// Whether a datagram has come on the active connection.
    has_datagrams: bool,
    pacing: Pacing,
    hands: Hands,
    prediction: Prediction,
    entities: Entities,
    projectiles: Projectiles,
    blocks: Blocks,
    requests: Requests,
    inventory: BTreeMap<ItemId, u32>,
    unique_items: Vec<UniqueItem>,
    interface: Interface,
    /// Lines of chat channels that wait for a replaced connection to end.
    held_lines: Vec<Event>,
    /// Control's time as last told, and when that was.
    unix_clock: Option<(u64, Duration)>,
    borders: [Border; 6],
    stats: Stats,
    out: Outbox,
}

impl Session {
    /// Starts to join. `seed` must differ between a player's sessions: it names this one to the servers.
    pub fn new(now: Duration, config: Config, seed: u32) -> Self {
        let mut session = Self {
            number: seed,
            phase: SessionPhase::Open,
            upkeep_at: now,
            links: Links::default(),
            joining: Joining::new(now, seed),
            welcome: None,
            terms: None,
            rules: Rules::default(),
            clock: None,
            timeline: None,
            has_datagrams: false,
            pacing: Pacing::default(),
            hands: Hands::default(),
            prediction: Prediction::default(),
            entities: Entities::default(),
            projectiles: Projectiles::default(),
            blocks: Blocks::new(config.view_distance_m),
            requests: Requests::default(),
            inventory: BTreeMap::new(),
            unique_items: Vec::new(),
            interface: Interface::default(),
            held_lines: Vec::new(),
            unix_clock: None,
            borders: Default::default(),
            stats: Stats::default(),
            out: Outbox::default(),
            config,
        };
        session.handle_time(now);
        session
    }

    /// Take every action after each call that has `&mut self`.
    pub fn poll_action(&mut self) -> Option<Action> {
        self.out.actions.pop_front()
    }

    /// The latest 16,384 unread events are kept.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.out.events.pop_front()
    }

    /// When [`Self::handle_time`] is next needed. `None` once the session is closed.
    pub fn poll_deadline(&self) -> Option<Duration> {
        match self.phase {
            SessionPhase::Open => {
                [Some(self.upkeep_at), self.next_input_at(), self.next_join_at()].into_iter().flatten().min()
            }
            SessionPhase::Leaving { until } => Some(until),
            SessionPhase::Closed(_) => None,
        }
    }

    /// Makes the inputs that are due and acts on timeouts. Calling it early is harmless.
    pub fn handle_time(&mut self, now: Duration) {
        match self.phase {
            SessionPhase::Open => {
                self.upkeep_at = now + UPKEEP_INTERVAL;
                self.make_inputs(now);
                self.projectiles.forget_silent(now);
                self.maintain_blocks(now);
                self.maintain_links(now);
            }
            SessionPhase::Leaving { until } if now >= until => self.end(Ending::Left),
            SessionPhase::Leaving { .. } | SessionPhase::Closed(_) => {}
        }
    }

    pub fn handle_chunks(&mut self, now: Duration, call: CallId, answer: Result<Vec<ServedChunk>, Failure>) {
        if self.is_open() {
            self.stats.failed_fetches += u64::from(answer.is_err());
            self.stats.decode_errors += self.blocks.receive(now, call, answer, &mut self.out);
            self.maintain_blocks(now);
        }
    }

    /// Sends a request now, or as soon as there is a server. It is answered by one [`Event::Accepted`] or
    /// [`Event::Refused`], and applies once however many servers it takes. An edit shows at once,
    /// unless it takes digging time or waits behind one that does.
    pub fn request(&mut self, request: Request) -> Result<RequestId, RequestError> {
        if !self.is_open() {
            return Err(RequestError::Closed);
        }
        let edit = match request {
            Request::Place { cell, block } => Some((cell, block)),
            Request::Remove { cell } => Some((cell, Block::AIR)),
            _ => None,
        };
        let is_slow = |block| self.rules.mechanics().slow_blocks.contains(&block);
        let digs = matches!(request, Request::Remove { cell } if self.blocks.get(cell).is_some_and(is_slow));
        let (id, message) = self.requests.add(request)?;
        if digs {
            self.requests.start_digging(id);
        }
        if let Some((cell, block)) = edit.filter(|_| !self.requests.is_digging()) {
            self.blocks.guess(id, cell, block, &mut self.out);
        }
        self.send(&message);
        Ok(id)
    }

    /// Gives up each Remove that is waiting for its block's digging time. It is then refused with `cancelled`.
    pub fn stop_digging(&mut self) {
        if self.is_open() {
            self.requests.stop_digging();
            self.send(&ClientMessage::StopDigging);
        }
    }

    /// Logs out. [`Event::Closed`] follows when the server has let go, or in two seconds.
    pub fn leave(&mut self, now: Duration) {
        if !self.is_open() {
            return;
        }
        if self.links.find(Role::Active).is_none() && self.links.standbys().next().is_none() {
            return self.end(Ending::Left);
        }
        self.send(&ClientMessage::Bye);
        self.phase = SessionPhase::Leaving { until: now + GOODBYE_WAIT };
    }

    fn is_open(&self) -> bool {
        matches!(self.phase, SessionPhase::Open)
    }

    fn send(&mut self, message: &ClientMessage) {
        if let Some(active) = self.links.find(Role::Active) {
            self.out.send(active.socket, message);
        }
    }

    fn maintain_blocks(&mut self, now: Duration) {
        if let (Some(welcome), Some(_)) = (&self.welcome, self.prediction.you()) {
            self.blocks.centre_on(self.prediction.body().position.block().chunk(), &mut self.out);
            self.blocks.maintain(now, welcome.zone_id, &mut self.out);
        }
    }

    fn end(&mut self, ending: Ending) {
        self.links.close_where(&mut self.out, |_| true);
        self.release_lines();
        self.out.tell(Event::Closed(ending.clone()));
        self.phase = SessionPhase::Closed(ending);
    }
}
