//! The player's own body: numbered inputs, applied at once and replayed over each word from the server.

use std::collections::VecDeque;
use std::time::Duration;

use hexshard_protocol::wire::{Input, Pose, Welcome, You};
use hexshard_world::{Block, Body, Controls, Edges, Fence, HexGrid, Movement, Position};

use crate::blocks::Blocks;
use crate::entities::{TickClock, Track};

/// As many as a server queues.
const MAX_UNACKNOWLEDGED: usize = 64;
/// A crossing's target starts from the state that was committed, which the source may have run past.
const KEPT_ACKNOWLEDGED: usize = 40;
const SMOOTHING: Duration = Duration::from_millis(150);
/// A greater error is shown as the jump that it is.
const MAX_SMOOTHED_MM: i64 = 4000;

struct Rules {
    movement: Movement,
    /// An owned zone has none.
    fence: Option<Fence>,
    passable: Vec<Block>,
}

#[derive(Default)]
pub(crate) struct Prediction {
    rules: Option<Rules>,
    /// The latest inputs, numbered without gaps.
    inputs: VecDeque<Input>,
    last_number: u32,
    you: Option<You>,
    is_first_you_of_server: bool,
    heard_since_input: bool,
    body: Body,
    /// False while the player rides, or the blocks around the body are unknown.
    is_predicting: bool,
    /// While the player rides: their seat's path, played back as late as their vehicle's.
    seat: Option<Track>,
    /// The way back to where the last step began.
    step: Fading,
    /// The way back to where the body was shown before it was corrected.
    error: Fading,
}

/// An offset that shrinks to nothing.
#[derive(Default, Clone, Copy)]
struct Fading {
    mm: [i64; 3],
    from: Duration,
    over: Duration,
}

impl Fading {
    fn at(self, now: Duration) -> [i64; 3] {
        let left = self.over.saturating_sub(now.saturating_sub(self.from));
        self.mm.map(|mm| mm * left.as_micros() as i64 / (self.over.as_micros() as i64).max(1))
    }
}

fn offset(from: Position, to: Position) -> [i64; 3] {
    [to.x - from.x, to.y - from.y, to.z - from.z]
}

fn sum(a: [i64; 3], b: [i64; 3]) -> [i64; 3] {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

impl Prediction {
    pub(crate) fn welcome(&mut self, welcome: &Welcome, by_standby: bool) {
        let fence = welcome.place.map(|place| Fence::new(HexGrid::new(place.radius_m), place.hex));
        self.rules = Some(Rules { movement: welcome.movement, fence, passable: welcome.passable.clone() });
        self.is_first_you_of_server = true;
        if !by_standby {
            self.keep_acknowledged(0);
        }
    }

    pub(crate) fn set_movement(&mut self, movement: Movement) {
        if let Some(rules) = &mut self.rules {
            rules.movement = movement;
        }
    }

    pub(crate) fn you(&self) -> Option<&You> {
        self.you.as_ref()
    }

    pub(crate) fn body(&self) -> Body {
        self.body
    }

    pub(crate) fn is_predicting(&self) -> bool {
        self.is_predicting
    }

    pub(crate) fn last_number(&self) -> u32 {
        self.last_number
    }

    pub(crate) fn shown_position(&self, now: Duration) -> Position {
        if let Some(seat) = &self.seat {
            return seat.shown(now).0;
        }
        sum(self.body.position.into(), sum(self.step.at(now), self.error.at(now))).into()
    }

    pub(crate) fn unacknowledged(&self) -> impl ExactSizeIterator<Item = &Input> {
        self.inputs.range(self.acknowledged()..)
    }

    fn acknowledged(&self) -> usize {
        let last_input = self.you.map_or(0, |you| you.last_input);
        self.inputs.partition_point(|input| input.number <= last_input)
    }

    fn keep_acknowledged(&mut self, count: usize) {
        self.inputs.drain(..self.acknowledged().saturating_sub(count));
    }

    /// Makes and applies the input that is due `at`. `None` once the body is as far ahead of a silent
    /// server as that could ever catch up.
    pub(crate) fn advance(
        &mut self,
        at: Duration,
        period: Duration,
        controls: Controls,
        swing: Option<u8>,
        blocks: &Blocks,
    ) -> Option<Input> {
        if self.unacknowledged().len() >= MAX_UNACKNOWLEDGED {
            if !self.heard_since_input {
                return None;
            }
            self.inputs.drain(..=self.acknowledged());
        }
        self.heard_since_input = false;
        self.last_number += 1;
        let input = Input { number: self.last_number, controls, swing, ..Input::default() };
        self.inputs.push_back(input);

        let from = self.body;
        let stepped = self.is_predicting.then(|| self.stepped(from, controls, blocks)).flatten();
        self.is_predicting = stepped.is_some();
        self.body = stepped.unwrap_or(Body { yaw: controls.yaw, ..from });
        self.step = Fading { mm: offset(self.body.position, from.position), from: at, over: period };
        Some(input)
    }

    /// Takes the server's word, and tells whether it was a teleport or a respawn.
    pub(crate) fn reconcile(
        &mut self,
        now: Duration,
        you: You,
        clock: Option<TickClock>,
        blocks: &Blocks,
    ) -> bool {
        let is_new_server = std::mem::take(&mut self.is_first_you_of_server);
        let has_warped = !is_new_server && self.you.is_some_and(|last| last.warps != you.warps);
        // A server that knows of none of the kept inputs has restored the body without its numbering.
        if self.inputs.front().is_some_and(|oldest| you.last_input < oldest.number - 1) {
            self.keep_acknowledged(0);
        }
        let is_first = self.you.replace(you).is_none();
        self.heard_since_input = true;
        self.keep_acknowledged(KEPT_ACKNOWLEDGED);

        let replayed = self
            .unacknowledged()
            .try_fold(you.body, |body, input| self.stepped(body, input.controls, blocks));
        self.is_predicting =
            you.ride.is_none() && replayed.is_some() && blocks.get(you.body.position.block()).is_some();
        let yaw = self.unacknowledged().last().map_or(you.body.yaw, |input| input.controls.yaw);
        let was_at = if self.seat.is_some() { self.shown_position(now) } else { self.body.position };
        self.body = replayed.unwrap_or(Body { yaw, ..you.body });

        self.follow_seat(you, clock);
        if is_first
            || has_warped
            || self.seat.is_some()
            || was_at.distance_mm(self.body.position) > MAX_SMOOTHED_MM
        {
            (self.step, self.error) = Default::default();
        } else if was_at != self.body.position {
            let mm = sum(self.error.at(now), offset(self.body.position, was_at));
            self.error = Fading { mm, from: now, over: SMOOTHING };
        }
        has_warped
    }

    fn follow_seat(&mut self, you: You, clock: Option<TickClock>) {
        let pose = Pose::new(you.body.position, you.body.yaw);
        match (you.ride.and(clock), &mut self.seat) {
            (None, seat) => *seat = None,
            (Some(clock), Some(seat)) => seat.push(clock.latest().max(seat.latest().0), pose),
            (Some(clock), seat) => *seat = Some(Track::new(clock.latest(), pose, clock.period() * 2)),
        }
    }

    /// `None` if the step touches a chunk that is not loaded.
    fn stepped(&self, mut body: Body, controls: Controls, blocks: &Blocks) -> Option<Body> {
        let (rules, you) = (self.rules.as_ref()?, self.you?);
        if you.health == 0 || you.ride.is_some() {
            return Some(Body { yaw: controls.yaw, ..body });
        }
        let mut is_known = true;
        let mut is_solid = |cell| {
            let block = blocks.get(cell);
            is_known &= block.is_some();
            block.is_none_or(|block| !rules.passable.contains(&block))
        };
        let fence = rules.fence.map(|fence| fence.with_open(Edges(you.open_edges)));
        rules.movement.step(&mut body, controls, fence.as_ref(), &mut is_solid);
        is_known.then_some(body)
    }
}
