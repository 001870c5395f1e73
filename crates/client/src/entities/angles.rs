//! An entity's pitch and rotation. They come as properties, when they change, and are played back as poses are.

use std::time::Duration;

use hexshard_protocol::wire::{Property, Rotation, Value};
use hexshard_world::Pitch;

use super::track::{Track, delay_for};

/// A change that comes more ticks than this after the one before ends a rest.
const MAX_TICKS_IN_MOTION: u32 = 5;

/// When a message was sent, and when it came.
#[derive(Clone, Copy)]
pub(crate) struct Dated {
    pub(crate) now: Duration,
    /// The time of its tick.
    pub(crate) at: Duration,
    pub(crate) period: Duration,
}

/// Each has a track from its first change in sight. Until then the entity's description has it.
#[derive(Default)]
pub(super) struct Angles {
    pitch: Option<Track<Pitch>>,
    rotation: Option<Track<Rotation>>,
}

pub(super) fn pitch_of(value: Option<&Value>) -> Pitch {
    if let Some(&Value::Number(pitch)) = value { Pitch(pitch.clamp(-64, 64) as i16 * 256) } else { Pitch(0) }
}

pub(super) fn rotation_of(value: Option<&Value>) -> Option<Rotation> {
    if let Some(&Value::Number(bits)) = value { Some(Rotation::unpacked(bits)) } else { None }
}

fn extend<T: Copy>(track: &mut Option<Track<T>>, Dated { now, at, period }: Dated, last: T, next: T) {
    let tick_before = at.saturating_sub(period);
    let track = track.get_or_insert_with(|| Track::new(tick_before, last, delay_for(period, period)));
    if at > track.latest().0 + period * MAX_TICKS_IN_MOTION {
        track.push(tick_before, last);
    }
    let last_at = track.latest().0;
    track.want_delay(now, delay_for(at.saturating_sub(last_at), period));
    track.push(at.max(last_at), next);
}

impl Angles {
    pub(super) fn change(&mut self, dated: Dated, property: Property, last: &Value, next: &Value) {
        let (last, next) = (Some(last), Some(next));
        match property {
            Property::PITCH => extend(&mut self.pitch, dated, pitch_of(last), pitch_of(next)),
            Property::ROTATION => match rotation_of(last).zip(rotation_of(next)) {
                Some((last, next)) => extend(&mut self.rotation, dated, last, next),
                None => self.rotation = None,
            },
            _ => {}
        }
    }

    /// No later than `posed_at`, the moment at which the entity's position is drawn.
    pub(super) fn pitch(&self, now: Duration, posed_at: Duration) -> Option<Pitch> {
        let track = self.pitch.as_ref()?;
        let span = track.span_at(track.shown_time(now).min(posed_at));
        let (from, to) = (f64::from(span.from.0), f64::from(span.to.0));
        Some(Pitch((from + (to - from) * span.fraction) as i16))
    }

    /// As [`Self::pitch`]. It turns the short way round.
    pub(super) fn rotation(&self, now: Duration, posed_at: Duration) -> Option<Rotation> {
        let track = self.rotation.as_ref()?;
        let span = track.span_at(track.shown_time(now).min(posed_at));
        if span.fraction == 0.0 {
            return Some(span.from);
        }
        let (from, to, fraction) = (span.from.quaternion(), span.to.quaternion(), span.fraction as f32);
        let side = from.iter().zip(to).map(|(a, b)| a * b).sum::<f32>().signum();
        let mixed: [f32; 4] =
            std::array::from_fn(|part| from[part] + (to[part] * side - from[part]) * fraction);
        let length = mixed.iter().map(|part| part * part).sum::<f32>().sqrt();
        Some(Rotation::new(mixed.map(|part| part / length)))
    }
}
