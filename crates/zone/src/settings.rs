//! The limits and timings that an operator can set for every zone on a node.

use std::time::Duration;

/// The game time that a tick stands for, however long it really takes.
pub(crate) const STEP: Duration = Duration::from_millis(50);

/// From millimetres a second to millimetres a step.
pub(crate) fn per_step(mm_s: i64) -> i64 {
    mm_s * STEP.as_millis() as i64 / 1000
}

/// A velocity in millimetres a second, as a body's impulse.
pub(crate) fn impulse_of(velocity_mm_s: [i32; 3]) -> [i16; 3] {
    velocity_mm_s.map(|mm_s| per_step(mm_s.into()).clamp(i16::MIN.into(), i16::MAX.into()) as i16)
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ZoneSettings {
    /// The time between ticks when the zone is not overloaded.
    pub tick: Duration,
    /// How long a hex runs on with nobody in it and nobody looking in.
    pub idle_after: Duration,
    /// How long a body waits for its client to come back.
    pub linger: Duration,
    /// How long a client may send nothing before its socket counts as dead.
    pub silence: Duration,
    /// The longest that a position goes unsaved.
    pub checkpoint: Duration,
    /// The time that a zone's hooks get in one tick, all told. Work past it waits for later ticks.
    pub script_time_per_tick: Duration,
    pub edits_per_second: u32,
    pub chat_lines_per_minute: u32,
    pub chat_line_chars: usize,
}

impl Default for ZoneSettings {
    fn default() -> Self {
        Self {
            tick: STEP,
            idle_after: Duration::from_secs(60),
            linger: Duration::from_secs(30),
            silence: Duration::from_secs(15),
            checkpoint: Duration::from_secs(5),
            script_time_per_tick: Duration::from_millis(20),
            edits_per_second: 100,
            chat_lines_per_minute: 60,
            chat_line_chars: 500,
        }
    }
}
