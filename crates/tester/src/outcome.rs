//! What came of one test or one seed.

use std::time::Duration;

use crate::coverage::Coverage;
use crate::failure::Failure;

#[derive(Debug, Clone)]
pub struct Outcome {
    /// The test's file, or `seeds`.
    pub group: String,
    pub name: String,
    pub failure: Option<Failure>,
    /// What the players did and were told, and what was printed, oldest first.
    pub log: Vec<String>,
    /// How many of the players' requests were accepted.
    pub accepted: u64,
    pub coverage: Coverage,
    /// By the machine's clock.
    pub took: Duration,
}

impl Outcome {
    /// For a game, or tests, that did not load.
    pub fn not_loaded(mistakes: String) -> Self {
        let (log, accepted, coverage, took) = Default::default();
        let failure = Some(Failure::new(mistakes));
        Self { group: "game".into(), name: "loads".into(), failure, log, accepted, coverage, took }
    }
}
