//! The sizes in which zones are sold.

use hexshard_protocol::api::Tier;

/// Keeps the chunks of one zone countable, and its cells well inside the edge of space.
const MAX_SIDE: u32 = 65_536;

pub(crate) const RULE: &str = "each tier needs a name of its own, and sides of 2 to 65536 cells";

pub(crate) fn defaults() -> Vec<Tier> {
    let tiers = [
        ("plot", [64, 64, 64], 100, 10_000),
        ("district", [256, 128, 256], 500, 100_000),
        ("region", [1024, 256, 1024], 2500, 500_000),
        ("realm", [4096, 512, 4096], 10_000, 2_000_000),
    ];
    tiers.map(|(name, size, price, block_limit)| Tier { name: name.into(), size, price, block_limit }).into()
}

pub(crate) fn are_sound(tiers: &[Tier]) -> bool {
    tiers.iter().enumerate().all(|(place, tier)| {
        let is_named = !tier.name.is_empty() && tiers[..place].iter().all(|it| it.name != tier.name);
        is_named && tier.size.iter().all(|side| (2..=MAX_SIDE).contains(side))
    })
}
