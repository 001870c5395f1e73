//! One revision of a game, ready to give each zone rules of its own.

use std::sync::Arc;

use hexshard_protocol::GameId;
use hexshard_protocol::api::{GameBundle, Manifest, PublishedGame, ScriptFault};
use hexshard_rules::{Budget, Program};
use hexshard_zone::{Game, Rules};

use crate::settings::{NodeSettings, RustGame};

enum Source {
    Scripts(Program, Budget),
    Rust(RustGame),
}

impl Source {
    fn start(&self, bundle: &GameBundle) -> Result<Box<dyn Rules>, ScriptFault> {
        match self {
            Self::Scripts(program, budget) => program.start(*budget),
            Self::Rust(rust_game) => Ok((rust_game.0)(bundle)),
        }
    }
}

pub(crate) struct GameRevision {
    id: GameId,
    pub(super) revision: u64,
    game: PublishedGame,
    manifest: Arc<Manifest>,
    source: Source,
    pub(super) has_travel_hook: bool,
}

/// Compiling and starting take too long for a tick thread or for tokio's, and a Rust game may panic.
async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ScriptFault> + Send + 'static,
) -> Result<T, ScriptFault> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        Err(ScriptFault { hook: "load".into(), file: String::new(), line: 0, message: error.to_string() })
    })
}

impl GameRevision {
    /// Also starts it once, so that a game which cannot start never becomes the one for new zones.
    pub(super) async fn prepare(
        id: GameId,
        game: PublishedGame,
        settings: &NodeSettings,
    ) -> Result<Arc<Self>, ScriptFault> {
        let (rust_game, budget) = (settings.rust_game.clone(), settings.script_budget);
        aside(move || {
            let source = match rust_game {
                Some(rust_game) => Source::Rust(rust_game),
                None => Source::Scripts(Program::compile(&game.bundle, budget)?, budget),
            };
            let has_travel_hook = source.start(&game.bundle)?.has_travel_hook();
            let manifest = Arc::new(game.bundle.manifest.clone());
            Ok(Arc::new(Self { id, revision: game.revision, game, manifest, source, has_travel_hook }))
        })
        .await
    }

    pub(crate) fn id(&self) -> GameId {
        self.id
    }

    pub(super) fn is(&self, game: &PublishedGame) -> bool {
        self.game == *game
    }

    pub(super) async fn start(self: Arc<Self>) -> Result<Game, ScriptFault> {
        aside(move || {
            Ok(Game { manifest: self.manifest.clone(), rules: self.source.start(&self.game.bundle)? })
        })
        .await
    }
}
