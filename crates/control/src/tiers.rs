//! The sizes in which zones are sold.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Keeps the chunks of one zone countable, and its cells well inside the edge of space.
const MAX_SIDE: u32 = 65_536;

/// A zone keeps the size and block limit that its tier had on the day it was bought.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    pub name: String,
    /// Cells along `[x, y, z]`. Y is up.
    pub size: [u32; 3],
    /// In credits.
    pub price: u32,
    pub block_limit: u64,
}

impl Tier {
    pub(crate) fn defaults() -> Vec<Self> {
        let tiers = [
            ("plot", [64, 64, 64], 100, 10_000),
            ("district", [256, 128, 256], 500, 100_000),
            ("region", [1024, 256, 1024], 2500, 500_000),
            ("realm", [4096, 512, 4096], 10_000, 2_000_000),
        ];
        tiers
            .map(|(name, size, price, block_limit)| Self { name: name.into(), size, price, block_limit })
            .into()
    }

    pub(crate) fn are_sound(tiers: &[Self]) -> bool {
        tiers.iter().enumerate().all(|(place, tier)| {
            let is_named = !tier.name.is_empty() && tiers[..place].iter().all(|it| it.name != tier.name);
            is_named && tier.size.iter().all(|side| (2..=MAX_SIDE).contains(side))
        })
    }
}
