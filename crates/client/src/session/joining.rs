//! Getting a server, and getting one again: joins, backoff, doubt, silence, and what each Close means.

use std::time::Duration;

use hexshard_protocol::api::Join;
use hexshard_protocol::wire::{ClientMessage, VERSION};
use hexshard_protocol::{Code, Refusal, ServerId};

use super::{Session, SessionPhase};
use crate::config::Destination;
use crate::event::{Ending, Event, Interruption};
use crate::io::{Action, CallId, Failure, SocketId};
use crate::links::{Link, Role};

const FIRST_BACKOFF_MS: u64 = 100;
const MAX_BACKOFF_MS: u64 = 2000;
/// A connection that lasted this long resets the backoff.
const STEADY: Duration = Duration::from_secs(5);
const JOIN_TIMEOUT: Duration = Duration::from_secs(15);
const WELCOME_TIMEOUT: Duration = Duration::from_secs(10);
const CROSSING_TIMEOUT: Duration = Duration::from_secs(2);
const RETIRED_TIMEOUT: Duration = Duration::from_secs(5);
const SUSPECT_SILENCE: Duration = Duration::from_secs(2);
const DEAD_SILENCE: Duration = Duration::from_secs(6);
const ASKING_INTERVAL: Duration = Duration::from_secs(1);
/// Control may go on naming a server for this long before it gives the zone to another.
const DOUBT_LASTS: Duration = Duration::from_secs(10);
const TOKEN_LIFE: Duration = Duration::from_secs(60);

pub(super) struct Joining {
    jitter: fastrand::Rng,
    call: Option<(CallId, Duration)>,
    not_before: Duration,
    failures: u32,
    last_problem: String,
    /// The last frame of an active connection, or the start.
    heard_at: Duration,
    joined_at: Duration,
    doubted_at: Option<Duration>,
    /// Set from a Close `crossed` until the next Welcome.
    crossed_at: Option<Duration>,
    /// When control first named the server of a standby, while the active connection was still open.
    standby_named_at: Option<Duration>,
    /// When a join's token was last presented, unless that led to the active connection.
    knocked_at: Option<Duration>,
    is_reconnecting: bool,
    /// Whether the active connection is suspect, or the candidate slow, as of the last upkeep.
    wants_second_opinion: bool,
}

impl Joining {
    pub(super) fn new(now: Duration, seed: u32) -> Self {
        Self {
            jitter: fastrand::Rng::with_seed(seed.into()),
            call: None,
            not_before: now,
            failures: 0,
            last_problem: "no answer came".into(),
            heard_at: now,
            joined_at: now,
            doubted_at: None,
            crossed_at: None,
            standby_named_at: None,
            knocked_at: None,
            is_reconnecting: false,
            wants_second_opinion: false,
        }
    }

    pub(super) fn is_reconnecting(&self) -> bool {
        self.is_reconnecting
    }

    /// Between a Close `crossed` and the Welcome that a standby should get.
    pub(super) fn is_crossing(&self) -> bool {
        self.crossed_at.is_some() && !self.is_reconnecting
    }

    pub(super) fn doubt(&mut self, now: Duration) {
        self.doubted_at = Some(now);
    }

    /// Takes note of a Welcome, and tells whether it completes a crossing.
    pub(super) fn welcomed(&mut self, now: Duration, role: Role) -> bool {
        if role == Role::Candidate {
            (self.knocked_at, self.joined_at) = (None, now);
        }
        (self.call, self.doubted_at, self.wants_second_opinion) = (None, None, false);
        self.standby_named_at = None;
        self.crossed_at.take().is_some() || matches!(role, Role::Standby(_))
    }

    /// A Doubt comes once, and only control's own word can lift it.
    fn prolong_doubt(&mut self, now: Duration) {
        self.doubted_at = self.doubted_at.map(|_| now);
    }

    fn back_off(&mut self, now: Duration, problem: &impl ToString) {
        let most_ms = MAX_BACKOFF_MS.min(FIRST_BACKOFF_MS << self.failures.min(8));
        self.not_before = now + Duration::from_millis(self.jitter.u64(most_ms / 2..=most_ms));
        self.failures += 1;
        self.last_problem = problem.to_string();
    }
}

impl Session {
    pub fn handle_join(&mut self, now: Duration, call: CallId, answer: Result<Join, Failure>) {
        if !self.is_open() || self.joining.call.take_if(|(awaited, _)| *awaited == call).is_none() {
            return;
        }
        match answer {
            Ok(join) => self.consider(now, join),
            Err(Failure::Refused(refusal)) if self.is_final_for_join(&refusal) => {
                self.end(Ending::Refused(refusal))
            }
            Err(failure) if self.joining.wants_second_opinion => {
                self.joining.prolong_doubt(now);
                self.joining.last_problem = failure.to_string();
            }
            Err(failure) => self.joining.back_off(now, &failure),
        }
    }

    /// The socket could not be opened, or has ended.
    pub fn handle_closed(&mut self, now: Duration, socket: SocketId, reason: &str) {
        self.lose(now, socket, Interruption::Broken(reason.into()));
    }

    fn is_final_for_join(&self, refusal: &Refusal) -> bool {
        if self.welcome.is_none() {
            return !Failure::Refused(refusal.clone()).is_transient();
        }
        let is_hopeless =
            matches!(refusal.code, Code::Banned | Code::Forbidden | Code::Unauthorized | Code::NotFound);
        is_hopeless && self.links.find(Role::Active).is_none()
    }

    fn consider(&mut self, now: Duration, join: Join) {
        if self.links.find(Role::Candidate).is_some_and(|candidate| candidate.server == join.server_id) {
            return;
        }
        if let Some(active) = self.links.find(Role::Active) {
            let silence = now.saturating_sub(self.joining.heard_at);
            if active.server == join.server_id && silence < DEAD_SILENCE {
                self.joining.doubted_at.take_if(|at| now >= *at + DOUBT_LASTS);
                return;
            }
            // A healthy server will itself say so if the player has crossed or moved meanwhile.
            if self.joining.doubted_at.is_none() && silence < SUSPECT_SILENCE {
                return;
            }
            // A crossing has just committed, and its Welcome is probably on the way.
            if self.links.has_standby_to(join.server_id)
                && now < *self.joining.standby_named_at.get_or_insert(now) + CROSSING_TIMEOUT
            {
                return;
            }
            self.interrupt(if active.server == join.server_id {
                Interruption::Silence
            } else {
                Interruption::Reassigned
            });
        }
        self.links.close_where(&mut self.out, |link| link.role == Role::Candidate);
        self.open(now, Role::Candidate, join.server_id, join.url, join.visit_token);
        (self.joining.knocked_at, self.joining.wants_second_opinion) = (Some(now), false);
    }

    pub(super) fn open(&mut self, now: Duration, role: Role, server: ServerId, url: String, token: String) {
        let socket =
            self.out.open(url, &ClientMessage::Hello { version: VERSION, session: self.number, token });
        self.links.add(Link { socket, server, role, since: now });
    }

    pub(super) fn take_close(&mut self, now: Duration, link: Link, refusal: Refusal) {
        let is_final = match refusal.code {
            _ if !self.is_open() || matches!(link.role, Role::Standby(_) | Role::Retired) => false,
            // The newer login may be this session's own.
            Code::Replaced if link.role == Role::Active => {
                self.joining.knocked_at.is_none_or(|at| now >= at + TOKEN_LIFE)
            }
            Code::Replaced | Code::Kicked | Code::Banned | Code::Forbidden | Code::Left => true,
            Code::UnsupportedVersion | Code::BadMessage | Code::TooLarge => true,
            Code::ZoneFull => self.welcome.is_none(),
            _ => false,
        };
        match refusal.code {
            _ if is_final => self.end(Ending::Refused(refusal)),
            Code::Crossed => self.lose(now, link.socket, Interruption::Crossing),
            Code::Moved => self.lose(now, link.socket, Interruption::Moved),
            _ => self.lose(now, link.socket, Interruption::Closed(refusal)),
        }
    }

    pub(super) fn lose(&mut self, now: Duration, socket: SocketId, why: Interruption) {
        let Some(lost) = self.links.get(socket) else { return };
        self.links.close_where(&mut self.out, |link| link.socket == socket);
        if let SessionPhase::Leaving { .. } = self.phase {
            if lost.role == Role::Active && why != Interruption::Crossing {
                self.end(Ending::Left);
            }
            return;
        }
        match lost.role {
            Role::Active => self.lose_active(now, why),
            Role::Candidate => self.joining.back_off(now, &why),
            Role::Standby(_) | Role::Retired => {}
        }
        self.maintain_links(now);
    }

    fn lose_active(&mut self, now: Duration, why: Interruption) {
        if now >= self.joining.joined_at + STEADY {
            self.joining.failures = 0;
        }
        // An answer that is on its way may date from before whatever ended the connection.
        (self.joining.call, self.joining.doubted_at, self.joining.not_before) = (None, None, now);
        match why {
            Interruption::Crossing => self.joining.crossed_at = Some(now),
            Interruption::Moved => self.interrupt(why),
            _ => {
                self.joining.back_off(now, &why);
                self.interrupt(why);
            }
        }
    }

    fn interrupt(&mut self, why: Interruption) {
        if self.prediction.you().is_some() && !std::mem::replace(&mut self.joining.is_reconnecting, true) {
            self.out.tell(Event::Reconnecting(why));
        }
    }

    /// The active connection has delivered a frame.
    pub(super) fn heard(&mut self, now: Duration) {
        self.joining.heard_at = now;
        if self.joining.is_reconnecting && self.links.find(Role::Candidate).is_none() {
            self.joining.is_reconnecting = false;
            self.out.tell(Event::Reconnected);
        }
    }

    pub(super) fn next_join_at(&self) -> Option<Duration> {
        let has_prospect = self.links.find(Role::Active).is_some()
            || self.links.find(Role::Candidate).is_some()
            || self.joining.is_crossing();
        let is_wanted = self.joining.wants_second_opinion || !has_prospect;
        (is_wanted && self.joining.call.is_none()).then_some(self.joining.not_before)
    }

    pub(super) fn maintain_links(&mut self, now: Duration) {
        let silence = now.saturating_sub(self.joining.heard_at);
        let has_played = self.welcome.is_some();
        if silence >= if has_played { self.config.rejoin_patience } else { self.config.join_patience } {
            return self.end(Ending::GaveUp(self.joining.last_problem.clone()));
        }
        self.expire(now);
        self.release_lines();
        let is_active = self.links.find(Role::Active).is_some();
        if is_active && silence >= DEAD_SILENCE {
            self.interrupt(Interruption::Silence);
        }
        self.joining.wants_second_opinion = match self.links.find(Role::Candidate) {
            // A rejoin can be sent to a frozen server that control has not yet written off.
            Some(candidate) => has_played && now >= candidate.since + SUSPECT_SILENCE,
            None => is_active && (self.joining.doubted_at.is_some() || silence >= SUSPECT_SILENCE),
        };
        if self.next_join_at().is_some_and(|at| at <= now) {
            let destination = if has_played { Destination::Current } else { self.config.destination };
            let call = self.out.new_call();
            (self.joining.call, self.joining.not_before) = (Some((call, now)), now + ASKING_INTERVAL);
            self.out.actions.push_back(Action::Join { call, destination });
        }
    }

    fn expire(&mut self, now: Duration) {
        if self.joining.call.take_if(|(_, asked_at)| now >= *asked_at + JOIN_TIMEOUT).is_some() {
            self.joining.prolong_doubt(now);
            self.joining.back_off(now, &"control did not answer the join");
        }
        self.links.close_where(&mut self.out, |link| match link.role {
            Role::Candidate if now >= link.since + WELCOME_TIMEOUT => {
                self.joining.back_off(now, &"the server did not answer the Hello");
                true
            }
            Role::Retired => now >= link.since + RETIRED_TIMEOUT,
            _ => false,
        });
        let has_standby = self.links.standbys().next().is_some();
        if self.joining.crossed_at.is_some_and(|at| !has_standby || now >= at + CROSSING_TIMEOUT) {
            self.interrupt(Interruption::Crossing);
        }
    }
}
