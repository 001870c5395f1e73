//! A revision of a game's scripts, compiled once and started for each zone.

use std::sync::Arc;

use hexshard_protocol::api::{GameBundle, ScriptFault};
use hexshard_zone::Rules;

use super::budget::Budget;
use super::hooks::Scripts;
use super::probe::Probe;
use super::sandbox::{Sandbox, Source};

#[derive(Clone)]
pub struct Program(Arc<Source>);

impl Program {
    /// Also loads the scripts once, to find what would stop them from starting.
    pub fn compile(bundle: &GameBundle, budget: Budget) -> Result<Self, ScriptFault> {
        let program = Self(Arc::new(Source::compile(bundle)?));
        program.start(budget)?;
        Ok(program)
    }

    /// Runs `scripts/main.luau` in a new sandbox, which shares nothing with any other.
    pub fn start(&self, budget: Budget) -> Result<Box<dyn Rules>, ScriptFault> {
        Ok(Box::new(Scripts::new(Sandbox::open(self.0.clone(), budget, None)?)))
    }

    pub fn start_probed(&self, budget: Budget, probe: Probe) -> Result<Box<dyn Rules>, ScriptFault> {
        Ok(Box::new(Scripts::new(Sandbox::open(self.0.clone(), budget, Some(Arc::new(probe)))?)))
    }
}
