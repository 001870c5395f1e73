//! How far a player has fallen. Speed would not tell, as a body reaches its greatest within 7 m.

use hexshard_protocol::api::FallDamage;
use hexshard_world::Movement;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fall {
    /// The highest that the feet have been since something held them up.
    peak_mm: Option<i64>,
    /// The player's count of warps at that time. A teleport ends a fall.
    warps: u8,
}

impl Fall {
    pub(crate) fn has_begun(&self) -> bool {
        self.peak_mm.is_some()
    }

    /// The ground, a seat, a liquid, a ladder or flight has ended it.
    pub(crate) fn end(&mut self) {
        self.peak_mm = None;
    }

    /// Follows a step from one height to another. Gives the damage that landing there does, to a body that moves by
    /// `own` in a game whose gravity is `usual_gravity`. Nobody is hurt by a drop that they could have jumped.
    pub(crate) fn follow(
        &mut self,
        (from_mm, to_mm): (i64, i64),
        warps: u8,
        rule: FallDamage,
        own: Movement,
        usual_gravity: u16,
    ) -> u16 {
        let peak_mm = self.peak_mm.filter(|_| warps == self.warps).unwrap_or(from_mm).max(to_mm);
        *self = Self { peak_mm: Some(peak_mm), warps };
        // Each as the height from which a body lands as hard under the game's own gravity.
        let usual_gravity = i64::from(usual_gravity.max(1));
        let drop_mm = peak_mm.saturating_sub(to_mm).saturating_mul(own.gravity.into()) / usual_gravity;
        let jump_mm = i64::from(own.jump_speed).pow(2) / (2 * usual_gravity);
        let excess_mm = drop_mm.saturating_sub(jump_mm.max(rule.safe_mm.into())).max(0);
        u16::try_from(excess_mm.saturating_mul(rule.damage.into()) / 1000).unwrap_or(u16::MAX)
    }
}
