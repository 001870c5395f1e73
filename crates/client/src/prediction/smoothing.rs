//! Drawing a predicted body: between its last two steps, with corrections spread over time.

use std::time::Duration;

use hexshard_world::{Body, Position, Yaw};

const CORRECTION_TIME: Duration = Duration::from_millis(150);
/// A greater error is shown as the jump that it is.
const MAX_SMOOTHED_MM: i64 = 4000;

#[derive(Default)]
pub(super) struct Smoothing {
    /// The way back to where the last step began.
    step: Fading,
    /// The way back to where the body was shown before it was corrected.
    error: Fading,
}

/// Millimetres along x, y and z, and then a turn.
type Offset = [i64; 4];

/// An offset that shrinks to nothing.
#[derive(Default, Clone, Copy)]
struct Fading {
    offset: Offset,
    from: Duration,
    over: Duration,
}

impl Fading {
    fn at(self, now: Duration) -> Offset {
        let left = self.over.saturating_sub(now.saturating_sub(self.from));
        self.offset.map(|part| part * left.as_micros() as i64 / (self.over.as_micros() as i64).max(1))
    }
}

fn offset(from: Body, to: Body) -> Offset {
    let (a, b, turn) = (from.position, to.position, to.yaw.0.wrapping_sub(from.yaw.0).cast_signed());
    [b.x - a.x, b.y - a.y, b.z - a.z, turn.into()]
}

fn sum(a: Offset, b: Offset) -> Offset {
    std::array::from_fn(|part| a[part] + b[part])
}

impl Smoothing {
    pub(super) fn step(&mut self, at: Duration, period: Duration, from: Body, to: Body) {
        self.step = Fading { offset: offset(to, from), from: at, over: period };
    }

    pub(super) fn correct(&mut self, now: Duration, from: Body, to: Body) {
        let error = offset(to, from);
        if from.position.distance_mm(to.position) > MAX_SMOOTHED_MM {
            *self = Self::default();
        } else if error != [0; 4] {
            self.error = Fading { offset: sum(self.error.at(now), error), from: now, over: CORRECTION_TIME };
        }
    }

    pub(super) fn shown(&self, now: Duration, body: Body) -> Body {
        let ([x, y, z, turn], at) = (sum(self.step.at(now), self.error.at(now)), body.position);
        let yaw = Yaw(body.yaw.0.wrapping_add(turn as u16));
        Body { position: Position::new(at.x + x, at.y + y, at.z + z), yaw, ..body }
    }
}
