mod chunks;
mod designed;
mod hexes;
mod layered;
mod movement;
mod terrain;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
