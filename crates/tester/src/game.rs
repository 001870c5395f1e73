//! The game under test, as all of its tests share it.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use hexshard_model::HostedGame;
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{GameBundle, Manifest};
use hexshard_rules::testing::{Observation, Probe, Vocabulary};
use hexshard_rules::{Budget, Program};
use hexshard_world::Terrain;

use crate::failure::Failure;

pub(crate) struct TestedGame {
    bundle: GameBundle,
    manifest: Arc<Manifest>,
    program: Program,
}

impl TestedGame {
    pub(crate) fn new(bundle: GameBundle) -> Result<Self, Failure> {
        // Each zone loads the scripts under the usual budget, counted in steps. This trial goes by the CPU's clock.
        let mut trial = Budget::default();
        trial.time *= 100;
        let program = Program::compile(&bundle, trial)?;
        Ok(Self { manifest: Arc::new(bundle.manifest.clone()), bundle, program })
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub(crate) fn names(&self) -> Vocabulary<'_> {
        Vocabulary(&self.manifest)
    }

    pub(crate) fn settings(&self) -> &serde_json::Value {
        &self.bundle.settings.0
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &str> {
        self.bundle.scripts.keys().map(String::as_str)
    }

    /// What a new world of this game has.
    pub(crate) fn terrain(&self, seed: u64) -> Result<Terrain, String> {
        let terrain = self.bundle.terrain.as_ref().map_or(Terrain::Hills { seed }, |it| it.with_seed(seed));
        if let Some(file) = terrain.missing_map().and_then(|id| self.bundle.contents.0.get(id)) {
            terrain.load_map(file).map_err(|error| format!("the game's map cannot be loaded: {error}"))?;
        }
        Ok(terrain)
    }

    /// Each server draws its own `math.random` from the seed.
    pub(crate) fn hosted(&self, seed: u64, observations: Sender<(ZoneId, Observation)>) -> HostedGame {
        let program = self.program.clone();
        HostedGame {
            manifest: self.manifest.clone(),
            start_rules: Rc::new(move |server| {
                let seed = fastrand::Rng::with_seed(seed.rotate_left(32) ^ server.server_id.0).i32(..);
                program
                    .start_probed(Budget::default(), Probe::new(server.zone_id, seed, observations.clone()))
            }),
        }
    }
}
