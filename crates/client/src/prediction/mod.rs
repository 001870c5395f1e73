//! The player's own body, and what they drive: numbered inputs, applied at once and replayed over each word from
//! the server.

mod adjustments;
mod rules;
mod smoothing;
mod stepping;

use std::collections::VecDeque;
use std::time::Duration;

use adjustments::{Adjusted, Adjustments};
use hexshard_protocol::wire::{Adjust, Input, KindBody, Pose, You};
use hexshard_world::{Body, Position, Stance};
pub(crate) use rules::Rules;
use smoothing::Smoothing;
pub(crate) use stepping::Surroundings;
use stepping::{Bodies, Stepper};

use crate::entities::{PredictedPose, TickClock, Timeline, Track};

/// As many as a server queues.
const MAX_UNACKNOWLEDGED: usize = 64;
/// A crossing's target starts from the state that was committed, which the source may have run past.
const KEPT_ACKNOWLEDGED: usize = 40;
/// A vehicle that the player has stopped driving takes this long to fall back among the other entities.
const RELEASE_TIME: Duration = Duration::from_millis(400);

/// An input, with all that it was made with.
struct Made {
    input: Input,
    adjusted: Adjusted,
    /// The moment that the input's `seen` names.
    seen_at: Duration,
}

/// What a word from the server did to the prediction.
pub(crate) enum Reconciled {
    /// It was right, or there was none to compare.
    Quietly,
    Corrected {
        by_mm: i64,
    },
    /// A teleport or a respawn.
    Warped,
}

#[derive(Default)]
pub(crate) struct Prediction {
    /// The latest inputs, numbered without gaps.
    inputs: VecDeque<Made>,
    last_number: u32,
    adjustments: Adjustments,
    you: Option<You>,
    is_first_you_of_server: bool,
    heard_since_input: bool,
    bodies: Bodies,
    /// False while the player is a passenger, or the blocks around the body are unknown.
    is_predicting: bool,
    /// While the player rides: their seat's path, played back as late as their vehicle's.
    seat: Option<Track<Pose>>,
    /// Of [`Self::steered`].
    smoothing: Smoothing,
    /// Where a vehicle was drawn when its prediction ended, and when that was.
    released: Option<(PredictedPose, Duration)>,
}

impl Prediction {
    pub(crate) fn welcome(&mut self, by_standby: bool) {
        self.is_first_you_of_server = true;
        self.adjustments.welcome(by_standby);
        if !by_standby {
            self.keep_acknowledged(0);
        }
    }

    pub(crate) fn adjust(&mut self, adjust: Adjust, is_from_active: bool) {
        self.adjustments.take(adjust, is_from_active);
    }

    pub(crate) fn you(&self) -> Option<&You> {
        self.you.as_ref()
    }

    pub(crate) fn body(&self) -> Body {
        self.bodies.player
    }

    /// A passenger is not predicted, and will have been carried on by then.
    pub(crate) fn feet_at_next_input(&self) -> Position {
        let is_passenger = self.you.is_some_and(|you| you.ride.is_some()) && self.driven().is_none();
        let (Body { position, velocity, .. }, steps) = (self.body(), self.unacknowledged().len() as f64);
        position.along(velocity.map(f64::from), if is_passenger { steps } else { 0.0 })
    }

    pub(crate) fn stance(&self) -> Stance {
        self.bodies.stance
    }

    /// What the player drives, while it is predicted.
    pub(crate) fn driven(&self) -> Option<(KindBody, Body)> {
        self.bodies.driven.filter(|_| self.is_predicting)
    }

    /// The body that inputs move.
    fn steered(&self) -> Body {
        self.driven().map_or(self.bodies.player, |(_, body)| body)
    }

    pub(crate) fn is_predicting(&self) -> bool {
        self.is_predicting
    }

    pub(crate) fn last_number(&self) -> u32 {
        self.last_number
    }

    pub(crate) fn shown_position(&self, now: Duration) -> Position {
        match (self.driven(), &self.seat) {
            (Some((kind, body)), _) => self.smoothing.shown(now, body).seat(kind.seat_mm),
            (None, Some(seat)) => seat.shown(now).0,
            (None, None) => self.smoothing.shown(now, self.bodies.player).position,
        }
    }

    /// Where to draw what the player drives, or has just stopped driving.
    pub(crate) fn shown_vehicle(&self, now: Duration) -> Option<PredictedPose> {
        if let Some((_, body)) = self.driven() {
            let Body { position, yaw, .. } = self.smoothing.shown(now, body);
            return Some(PredictedPose { vehicle: self.you?.ride?.vehicle, position, yaw, weight: 1.0 });
        }
        let (pose, at) = self.released?;
        let left = RELEASE_TIME.checked_sub(now.saturating_sub(at))?;
        Some(PredictedPose { weight: left.div_duration_f64(RELEASE_TIME), ..pose })
    }

    pub(crate) fn unacknowledged(&self) -> impl ExactSizeIterator<Item = &Input> {
        self.inputs.range(self.acknowledged()..).map(|made| &made.input)
    }

    fn acknowledged(&self) -> usize {
        let last_input = self.you.map_or(0, |you| you.last_input);
        self.inputs.partition_point(|made| made.input.number <= last_input)
    }

    fn keep_acknowledged(&mut self, count: usize) {
        self.inputs.drain(..self.acknowledged().saturating_sub(count));
    }

    /// Puts each kept input's `seen` on a new server's clock.
    pub(crate) fn redate(&mut self, timeline: Option<&Timeline>) {
        for Made { input, seen_at, .. } in &mut self.inputs {
            input.seen = timeline.map(|timeline| timeline.tick_at(*seen_at));
        }
    }

    /// Numbers and applies the input that is due `at`. `None` once the body is as far ahead of a silent
    /// server as that could ever catch up.
    pub(crate) fn advance(
        &mut self,
        at: Duration,
        period: Duration,
        input: Input,
        seen_at: Duration,
        around: Surroundings<'_>,
    ) -> Option<Input> {
        if self.unacknowledged().len() >= MAX_UNACKNOWLEDGED {
            if !self.heard_since_input {
                return None;
            }
            self.inputs.drain(..=self.acknowledged());
        }
        self.heard_since_input = false;
        self.last_number += 1;
        let input = Input { number: self.last_number, adjusted: self.adjustments.number(), ..input };
        let adjusted = self.adjustments.for_next_input();

        let stepper = self.you.filter(|_| self.is_predicting).map(|you| Stepper::new(around, you));
        let stepped = stepper.and_then(|stepper| stepper.step(self.bodies, input.controls, &adjusted));
        self.is_predicting = stepped.is_some();
        let from = self.steered();
        self.bodies = stepped.unwrap_or(self.bodies.turned(input.controls));
        self.smoothing.step(at, period, from, self.steered());
        self.inputs.push_back(Made { input, adjusted, seen_at });
        Some(input)
    }

    /// Takes the server's word.
    pub(crate) fn reconcile(
        &mut self,
        now: Duration,
        you: You,
        clock: Option<TickClock>,
        around: Surroundings<'_>,
    ) -> Reconciled {
        let is_new_server = std::mem::take(&mut self.is_first_you_of_server);
        let has_warped = !is_new_server && self.you.is_some_and(|last| last.warps != you.warps);
        // A server that knows of none of the kept inputs has restored the body without its numbering.
        if self.inputs.front().is_some_and(|oldest| you.last_input < oldest.input.number - 1) {
            self.keep_acknowledged(0);
        }
        let (was, was_predicting) = (self.steered(), self.is_predicting);
        let shown_vehicle = self.driven().and_then(|_| self.shown_vehicle(now));
        let has_same_seat = self.you.replace(you).is_some_and(|last| last.ride == you.ride);
        self.heard_since_input = true;
        self.keep_acknowledged(KEPT_ACKNOWLEDGED);
        self.replay(you, around);
        self.follow_seat(you, clock);

        let is_driving = self.driven().is_some();
        if let Some(pose) = shown_vehicle.filter(|_| !is_driving) {
            self.released = Some((pose, now));
        }
        let is_same_body = has_same_seat && (you.ride.is_none() || is_driving && shown_vehicle.is_some());
        if has_warped || !is_same_body {
            self.smoothing = Smoothing::default();
            return if has_warped { Reconciled::Warped } else { Reconciled::Quietly };
        }
        self.smoothing.correct(now, was, self.steered());
        match was.position.distance_mm(self.steered().position) {
            by_mm @ 1.. if was_predicting && self.is_predicting => Reconciled::Corrected { by_mm },
            _ => Reconciled::Quietly,
        }
    }

    fn replay(&mut self, you: You, around: Surroundings<'_>) {
        let driven = you.ride.and(you.driven).and_then(|(kind, body)| {
            Some((around.rules.kind(kind).filter(|kind| kind.drive.is_some())?, body))
        });
        let confirmed = Bodies { player: you.body, stance: self.bodies.stance, driven };
        let (stepper, inputs) = (Stepper::new(around, you), self.inputs.range(self.acknowledged()..));
        let turned =
            inputs.clone().next_back().map_or(confirmed, |made| confirmed.turned(made.input.controls));
        let replayed = inputs
            .clone()
            .try_fold(confirmed, |bodies, made| stepper.step(bodies, made.input.controls, &made.adjusted));
        self.is_predicting = (you.ride.is_none() || driven.is_some())
            && replayed.is_some()
            && around.blocks.get(you.body.position.block()).is_some();
        self.bodies = replayed.filter(|_| self.is_predicting).unwrap_or(turned);
    }

    fn follow_seat(&mut self, you: You, clock: Option<TickClock>) {
        let pose = Pose::new(you.body.position, you.body.yaw);
        match (you.ride.and(clock), &mut self.seat) {
            (None, seat) => *seat = None,
            (Some(clock), Some(seat)) => seat.push(clock.latest().max(seat.latest().0), pose),
            (Some(clock), seat) => *seat = Some(Track::new(clock.latest(), pose, clock.period() * 2)),
        }
    }
}
