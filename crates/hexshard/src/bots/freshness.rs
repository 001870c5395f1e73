//! How old a bot's knowledge of others is. It follows one near entity and one far one, and picks anew each second.

use std::time::Duration;

use fastrand::Rng;
use hexshard_client::Session;
use hexshard_protocol::{EntityId, ServerId};

use super::histogram::Histogram;
use super::tally::Tally;

/// Servers update what is nearer than 48 m on every tick. These leave room for a second's movement, and for cells.
const NEAR_MM: i64 = 32_000;
const FAR_MM: std::ops::Range<i64> = 96_000..112_000;
const SAMPLE_EVERY: Duration = Duration::from_millis(7);
const FOLLOW_FOR: Duration = Duration::from_secs(1);

/// When a server's ticks would arrive if each were as quick as the quickest so far.
#[derive(Clone, Copy)]
struct Timetable {
    server: ServerId,
    tick: u32,
    at: Duration,
    period: Duration,
}

#[derive(Default)]
pub(super) struct Freshness {
    timetable: Option<Timetable>,
    picked_at: Duration,
    near: Option<EntityId>,
    /// When its latest pose would have arrived by the timetable.
    near_due: Option<Duration>,
    sampled_to: Duration,
    /// With its latest tick, and when it was last looked at.
    far: Option<(EntityId, u32, Duration)>,
    near_ages: Histogram,
    far_updates: u64,
    far_watched: Duration,
}

impl Freshness {
    pub(super) fn update(&mut self, at: Duration, session: &Session) {
        let Some((welcome, tick)) = session.welcome().zip(session.stats().last_tick) else { return };
        let known = self.timetable.filter(|known| known.server == welcome.server_id);
        let due = known.map_or(at, |known| known.at + known.period * tick.number.wrapping_sub(known.tick));
        let period = Duration::from_millis(tick.period_ms.into());
        self.timetable =
            Some(Timetable { server: welcome.server_id, tick: tick.number, at: at.min(due), period });
    }

    /// Call it whenever anything may have arrived. Ages are sampled evenly over the time since the last call.
    pub(super) fn sample(&mut self, now: Duration, session: &Session, rng: &mut Rng) {
        while let Some(due) = self.near_due.filter(|_| self.sampled_to + SAMPLE_EVERY <= now) {
            self.sampled_to += SAMPLE_EVERY;
            self.near_ages.record(self.sampled_to.saturating_sub(due));
        }
        if self.near_due.is_none() {
            self.sampled_to = now;
        }
        let latest_tick = |id| Some(session.entity(now, id)?.latest_tick);
        self.near_due = self.near.and_then(latest_tick).zip(self.timetable).and_then(|(tick, timetable)| {
            timetable.at.checked_sub(timetable.period * timetable.tick.checked_sub(tick)?)
        });
        if let Some((id, known, looked_at)) = &mut self.far
            && let Some(tick) = latest_tick(*id)
        {
            self.far_updates += u64::from(std::mem::replace(known, tick) != tick);
            self.far_watched += now - std::mem::replace(looked_at, now);
        }
        if now >= self.picked_at + FOLLOW_FOR {
            self.pick(now, session, rng);
        }
    }

    fn pick(&mut self, now: Duration, session: &Session, rng: &mut Rng) {
        let (own, mut near, mut far) = (session.body().position, Vec::new(), Vec::new());
        for other in session.entities(now).filter(|other| other.id.player().is_some()) {
            match own.distance_mm(other.latest_position) {
                ..NEAR_MM => near.push(other.id),
                distance if FAR_MM.contains(&distance) => far.push((other.id, other.latest_tick, now)),
                _ => {}
            }
        }
        (self.picked_at, self.near, self.far) = (now, rng.choice(near), rng.choice(far));
    }

    pub(super) fn finish(&self, tally: &mut Tally) {
        tally.near_ages.merge(&self.near_ages);
        tally.far_updates += self.far_updates;
        tally.far_watched += self.far_watched;
    }
}
