//! Making one input a tick, at the server's pace, and pinging.

use std::time::Duration;

use hexshard_protocol::wire::{ClientMessage, Input};
use hexshard_world::{Controls, HexGrid, Yaw};

use super::Session;
use crate::entities::TickClock;
use crate::links::Role;
use crate::prediction::Surroundings;

/// A caller that was late makes up this many inputs, and the rest of that time is lost.
const MAX_BURST: u32 = 4;
const PING_INTERVAL: Duration = Duration::from_secs(2);
/// Inputs beyond those in flight that may wait at the server.
const SLACK: usize = 3;
/// Updates in a row with more waiting, after which inputs slow down. A mere stall clears sooner.
const BACKLOG_PATIENCE: u32 = 20;

#[derive(Default)]
pub(super) struct Pacing {
    controls: Controls,
    /// A tap of jump between two inputs still counts.
    has_jumped: bool,
    has_swung: bool,
    next_input_at: Duration,
    next_ping_at: Duration,
    backlogged_updates: u32,
}

impl Session {
    /// What the player holds down from now on.
    pub fn set_controls(&mut self, controls: Controls) {
        self.pacing.controls = controls;
        self.pacing.has_jumped |= controls.jump;
    }

    pub fn controls(&self) -> Controls {
        self.pacing.controls
    }

    /// Strikes with the next input, at whoever is then shown in front of the player.
    pub fn swing(&mut self) {
        self.pacing.has_swung = true;
    }

    /// A returning player faces the way they did, unless the game has already chosen a way.
    pub(super) fn face_at_first(&mut self, yaw: Yaw) {
        if self.pacing.controls == Controls::default() {
            self.pacing.controls.yaw = yaw;
        }
    }

    pub(super) fn resume_inputs(&mut self, now: Duration) {
        self.pacing.next_input_at = self.pacing.next_input_at.max(now);
        self.pacing.next_ping_at = now;
    }

    /// With no server the body stands still, rather than run on and be pulled back.
    pub(super) fn next_input_at(&self) -> Option<Duration> {
        let has_server = self.links.find(Role::Active).is_some() || self.joining.is_crossing();
        (has_server && self.clock.is_some() && self.prediction.you().is_some())
            .then_some(self.pacing.next_input_at)
    }

    pub(super) fn make_inputs(&mut self, now: Duration) {
        let Some(clock) = self.clock else { return };
        // A server takes one input a tick, so a queue there would stay as lag for ever.
        let is_backlogged = self.pacing.backlogged_updates > BACKLOG_PATIENCE;
        let period = if is_backlogged { clock.period() * 5 / 4 } else { clock.period() };
        let last_number = self.prediction.last_number();
        while let Some(due) = self.next_input_at().filter(|&due| due <= now) {
            let at = due.max(now.saturating_sub(period * (MAX_BURST - 1)));
            self.pacing.next_input_at = at + period;
            let (input, seen_at) = self.take_input(now, clock);
            let around = Surroundings { rules: &self.rules, blocks: &self.blocks, entities: &self.entities };
            if let Some(input) = self.prediction.advance(at, period, input, seen_at, around) {
                self.send_input(input);
            }
        }
        if self.has_datagrams && self.prediction.last_number() != last_number {
            self.send_inputs_as_datagram();
        }
        if now >= self.pacing.next_ping_at {
            self.pacing.next_ping_at = now + PING_INTERVAL;
            self.send(&ClientMessage::Ping { nonce: now.as_millis() as u32 });
        }
    }

    /// What the player is doing, and the moment of the scene that they do it to.
    fn take_input(&mut self, now: Duration, clock: TickClock) -> (Input, Duration) {
        let (held, timeline) = (self.held(), self.timeline.as_ref());
        let mut controls = self.pacing.controls;
        controls.jump |= std::mem::take(&mut self.pacing.has_jumped);
        let swing = std::mem::take(&mut self.pacing.has_swung).then(|| clock.shown_tick(now) as u8);
        let shown_time = timeline.map_or(now, |timeline| timeline.shown_time(now));
        let seen_at = self.hands.take_aimed_at().unwrap_or(shown_time);
        let seen = timeline.map(|timeline| timeline.tick_at(seen_at));
        (Input { controls, swing, held, action: self.hands.take_action(), seen, ..Input::default() }, seen_at)
    }

    fn send_input(&mut self, input: Input) {
        if !self.has_datagrams {
            self.send(&ClientMessage::Input(input));
        }
        let Some(place) = self.welcome().and_then(|welcome| welcome.place) else { return };
        for (direction, socket) in self.links.standbys() {
            let hex = HexGrid::new(place.radius_m).hex_at(self.prediction.body().position);
            // A vehicle may be over the line well before its rider is known to be.
            if hex == place.hex.neighbour(direction) || self.ride().is_some() {
                // A standby has not told of its ticks yet.
                self.out.send(socket, &ClientMessage::Input(Input { seen: None, ..input }));
            }
        }
    }

    pub(super) fn take_pong(&mut self, now: Duration, nonce: u32) {
        let sample = Duration::from_millis((now.as_millis() as u32).wrapping_sub(nonce).into());
        self.stats.round_trip = Some(self.stats.round_trip.map_or(sample, |mean| (mean * 3 + sample) / 4));
    }

    pub(super) fn measure_backlog(&mut self) {
        let (Some(clock), Some(round_trip)) = (self.clock, self.stats.round_trip) else { return };
        let in_flight = (round_trip.as_millis() / clock.period().as_millis()) as usize;
        let is_long = self.prediction.unacknowledged().len() > in_flight + SLACK;
        self.pacing.backlogged_updates = if is_long { self.pacing.backlogged_updates + 1 } else { 0 };
    }
}
