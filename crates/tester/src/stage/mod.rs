//! One test's cluster, and the players in it.

mod actor;
mod crashes;
mod players;
mod requests;
mod things;
mod time;
mod venue;
mod walking;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

pub(crate) use actor::{Actor, Heard};
pub(crate) use crashes::Moment;
use crashes::PlannedCrash;
use hexshard_model::{Cluster, Store};
use hexshard_protocol::{PlayerId, ZoneId};
use hexshard_rules::testing::Observation;
pub(crate) use players::Newcomer;
pub(crate) use requests::Ticket;
pub(crate) use venue::{NODES, VenuePlan};

use crate::balance::{Source, Sources, audit};
use crate::coverage::{Coverage, Reached};
use crate::failure::Done;
use crate::game::TestedGame;
use crate::log::Log;

/// The game time that a test may play, unless it asks for more. Time in which no zone runs is not counted.
const USUAL_LIMIT: Duration = Duration::from_secs(2 * 3600);

/// What goes on by itself while a test waits.
pub(crate) trait Background {
    /// Before each tick.
    fn act(&mut self, stage: &mut Stage);
}

pub(crate) struct Stage {
    game: Arc<TestedGame>,
    seed: u64,
    cluster: Cluster,
    observations: Receiver<(ZoneId, Observation)>,
    actors: BTreeMap<PlayerId, Actor>,
    sources: Sources,
    checks_sources: bool,
    background: Option<Box<dyn Background>>,
    /// The player whom the background leaves to the test.
    directed: Option<PlayerId>,
    crash: Option<PlannedCrash>,
    limit: Duration,
    /// When the store last took more than a checkpoint.
    changed_at: Duration,
    accepted: u64,
    coverage: Coverage,
    log: Log,
}

impl Stage {
    pub(crate) fn new(game: Arc<TestedGame>, seed: u64) -> Self {
        let (cluster, observations) = venue::flat_world(&game, seed);
        Self {
            game,
            seed,
            cluster,
            observations,
            actors: BTreeMap::new(),
            sources: Sources::default(),
            checks_sources: false,
            background: None,
            directed: None,
            crash: None,
            limit: USUAL_LIMIT,
            changed_at: Duration::ZERO,
            accepted: 0,
            coverage: Coverage::default(),
            log: Log::default(),
        }
    }

    pub(crate) fn game(&self) -> &Arc<TestedGame> {
        &self.game
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub(crate) fn cluster_mut(&mut self) -> &mut Cluster {
        &mut self.cluster
    }

    pub(crate) fn store(&self) -> &Store {
        &self.cluster.control().store
    }

    pub(crate) fn note(&mut self, line: impl Display) {
        self.log.note(line);
    }

    pub(crate) fn declare_source(&mut self, source: Source) {
        self.sources.declare(source);
    }

    /// From now on a hook that makes what no source allows ends the test.
    pub(crate) fn check_sources(&mut self) {
        self.checks_sources = true;
    }

    pub(crate) fn set_background(&mut self, background: Option<Box<dyn Background>>) {
        self.background = background;
    }

    pub(crate) fn direct(&mut self, player: Option<PlayerId>) {
        self.directed = player;
    }

    pub(crate) fn is_directed(&self, player: PlayerId) -> bool {
        self.directed == Some(player)
    }

    pub(crate) fn audit(&self) -> Done {
        Ok(audit(self.game.names(), self.store())?)
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let mut coverage = self.coverage.clone();
        for command in &self.game.manifest().commands {
            coverage.note_command(&command.name, Reached::No(None));
        }
        self.sources.note_use(self.game.names(), &mut coverage);
        coverage
    }

    /// Gives its log, and how many requests were accepted.
    pub(crate) fn close(self) -> (Vec<String>, u64) {
        (self.log.into_lines(), self.accepted)
    }
}
