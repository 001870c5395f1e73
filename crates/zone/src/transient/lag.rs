//! How far behind the server a client draws others, which is how far lag compensation rewinds its targets.
//!
//! The client says so itself. The moment that it claims must keep moving forward, almost as fast as its inputs do, so a
//! cheat can look further back only by holding its inputs back, as a slow link would.

use serde::{Deserialize, Serialize};

/// Lag is counted in 256ths of a tick.
pub(crate) const TICK_PARTS: i32 = 256;
/// A round trip of 200 ms, the 100 ms by which clients draw late, and the wait of an input for its tick.
const MAX_LAG: i32 = 8 * TICK_PARTS;
/// What the claimed moment must gain with each input, and the jitter that it is allowed.
const LEAST_ADVANCE: i32 = TICK_PARTS * 9 / 10;
const JITTER: i32 = TICK_PARTS;
/// Any other claim is by another server's clock, as just after a crossing.
const PLAUSIBLE: std::ops::Range<i32> = -2 * TICK_PARTS..32 * TICK_PARTS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lag {
    latest: u16,
    /// The most that could have been claimed in the latest input's tick.
    allowed: u16,
    #[serde(skip)]
    tick: Option<u32>,
}

impl Default for Lag {
    fn default() -> Self {
        Self { latest: 0, allowed: MAX_LAG as u16, tick: None }
    }
}

impl Lag {
    pub(crate) fn get(&self) -> u16 {
        self.latest
    }

    /// Takes an input's claim, in the tick that applies it.
    pub(crate) fn follow(&mut self, tick: u32, seen: Option<u16>) {
        let elapsed = self.tick.replace(tick).map_or(1, |last| tick.wrapping_sub(last).min(64) as i32);
        let most = (i32::from(self.allowed) + elapsed * TICK_PARTS - LEAST_ADVANCE).clamp(0, MAX_LAG);
        let now = tick.wrapping_mul(TICK_PARTS as u32) as u16;
        let claimed = seen.map(|seen| i32::from(now.wrapping_sub(seen).cast_signed()));
        let claimed = claimed.filter(|lag| PLAUSIBLE.contains(lag));
        let lag = claimed.unwrap_or(self.latest.into()).clamp(0, most);
        self.latest = lag as u16;
        self.allowed = if claimed.is_some() { most.min(lag + JITTER) } else { most } as u16;
    }
}
