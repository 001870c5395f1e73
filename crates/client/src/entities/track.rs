//! One entity's latest poses or angles, played back late enough that there is always a next one to move towards.

use std::collections::VecDeque;
use std::time::Duration;

use hexshard_protocol::wire::Pose;
use hexshard_world::{Position, Yaw};

const MAX_SAMPLES: usize = 12;
const MAX_DELAY: Duration = Duration::from_secs(2);
/// While the delay changes, playback runs faster or slower by one part in this many.
const EASING: u32 = 5;
/// Two poses further apart than this, and than any body could move, are a teleport.
const MIN_TELEPORT_MM: i64 = 8000;
const MAX_MM_PER_MS: i64 = 40;

/// How late to play back samples that come `spacing` apart.
pub(super) fn delay_for(spacing: Duration, period: Duration) -> Duration {
    if spacing > period * 2 { spacing + period } else { period * 2 }
}

/// The samples on either side of a moment. Before the first and after the last, they are one and the same.
pub(super) struct Span<T> {
    pub(super) from: T,
    pub(super) to: T,
    pub(super) start: Duration,
    length: Duration,
    pub(super) fraction: f64,
}

pub(crate) struct Track<T> {
    /// In order of time, and never empty.
    samples: VecDeque<(Duration, T)>,
    delay: Duration,
    wanted_delay: Duration,
    delay_set_at: Duration,
}

impl<T: Copy> Track<T> {
    pub(crate) fn new(at: Duration, sample: T, delay: Duration) -> Self {
        Self { samples: VecDeque::from([(at, sample)]), delay, wanted_delay: delay, delay_set_at: at }
    }

    pub(crate) fn latest(&self) -> (Duration, T) {
        self.samples[self.samples.len() - 1]
    }

    /// Takes a sample that is later than the latest, or as late.
    pub(crate) fn push(&mut self, at: Duration, sample: T) {
        if self.latest().0 == at {
            self.samples.pop_back();
        } else if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back((at, sample));
    }

    pub(super) fn want_delay(&mut self, now: Duration, delay: Duration) {
        let delay = delay.min(MAX_DELAY);
        if delay != self.wanted_delay {
            (self.delay, self.delay_set_at, self.wanted_delay) = (self.delay_at(now), now, delay);
        }
    }

    fn delay_at(&self, now: Duration) -> Duration {
        let change = now.saturating_sub(self.delay_set_at) / EASING;
        self.wanted_delay.clamp(self.delay.saturating_sub(change), self.delay + change)
    }

    pub(super) fn shown_time(&self, now: Duration) -> Duration {
        now.saturating_sub(self.delay_at(now))
    }

    pub(super) fn span_at(&self, time: Duration) -> Span<T> {
        // It is nearly always among the last few.
        let next = self.samples.iter().rposition(|&(at, _)| at <= time).map_or(0, |before| before + 1);
        let (start, from) = self.samples[next.saturating_sub(1)];
        let Some(&(end, to)) = self.samples.get(next).filter(|_| next > 0) else {
            return Span { from, to: from, start, length: Duration::ZERO, fraction: 0.0 };
        };
        Span { from, to, start, length: end - start, fraction: (time - start).div_duration_f64(end - start) }
    }
}

impl Track<Pose> {
    pub(crate) fn shown(&self, now: Duration) -> (Position, Yaw) {
        self.pose_at(self.shown_time(now))
    }

    pub(super) fn pose_at(&self, time: Duration) -> (Position, Yaw) {
        let Span { from, to, length, fraction, .. } = self.span_at(time);
        let [from, to] = [from, to].map(|pose| (pose.position(), pose.facing()));
        let is_teleport =
            from.0.distance_mm(to.0) > MIN_TELEPORT_MM.max(length.as_millis() as i64 * MAX_MM_PER_MS);
        if is_teleport { from } else { between(from, to, fraction) }
    }
}

/// It turns the short way round.
pub(super) fn between(
    (a, from): (Position, Yaw),
    (b, to): (Position, Yaw),
    fraction: f64,
) -> (Position, Yaw) {
    let part = |whole: i64| (whole as f64 * fraction) as i64;
    let turn = to.0.wrapping_sub(from.0) as i16;
    let position = Position::new(a.x + part(b.x - a.x), a.y + part(b.y - a.y), a.z + part(b.z - a.z));
    (position, Yaw(from.0.wrapping_add(part(turn.into()) as u16)))
}
