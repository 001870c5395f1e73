//! One entity's latest poses, played back late enough that there is always a next one to move towards.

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

pub(crate) struct Track {
    /// In order of time, and never empty.
    samples: VecDeque<(Duration, Pose)>,
    delay: Duration,
    wanted_delay: Duration,
    delay_set_at: Duration,
}

impl Track {
    pub(crate) fn new(at: Duration, pose: Pose, delay: Duration) -> Self {
        Self { samples: VecDeque::from([(at, pose)]), delay, wanted_delay: delay, delay_set_at: at }
    }

    pub(crate) fn latest(&self) -> (Duration, Pose) {
        self.samples[self.samples.len() - 1]
    }

    /// Takes a pose that is later than the latest, or as late.
    pub(crate) fn push(&mut self, at: Duration, pose: Pose) {
        if self.latest().0 == at {
            self.samples.pop_back();
        } else if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back((at, pose));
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

    pub(crate) fn shown(&self, now: Duration) -> (Position, Yaw) {
        let time = now.saturating_sub(self.delay_at(now));
        // It is nearly always among the last few.
        let next = self.samples.iter().rposition(|&(at, _)| at <= time).map_or(0, |before| before + 1);
        let (start, from) = self.samples[next.saturating_sub(1)];
        let held = (from.position(), from.facing());
        let Some(&(end, to)) = self.samples.get(next).filter(|_| next > 0) else { return held };
        let (a, b, span) = (from.position(), to.position(), end - start);
        if a.distance_mm(b) > MIN_TELEPORT_MM.max(span.as_millis() as i64 * MAX_MM_PER_MS) {
            return held;
        }
        let fraction = (time - start).div_duration_f64(span);
        let part = |whole: i64| (whole as f64 * fraction) as i64;
        let turn = to.facing().0.wrapping_sub(from.facing().0) as i16;
        let position = Position::new(a.x + part(b.x - a.x), a.y + part(b.y - a.y), a.z + part(b.z - a.z));
        (position, Yaw(from.facing().0.wrapping_add(part(turn.into()) as u16)))
    }
}
