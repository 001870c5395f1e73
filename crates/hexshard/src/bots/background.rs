//! `serve --bots N`: company near the spawn for as long as the server runs.

use std::sync::Arc;

use fastrand::Rng;
use hexshard_client::Transport;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::bot::{self, Role};
use super::patterns::Stroll;
use super::stage::{RunPhase, Stage};

/// Runs bots in the default world of the server at `url` until `stop` fires, and returns once they have
/// logged out. Trouble is logged: the server is of use without them.
pub(crate) async fn run_in_background(url: String, count: u32, stop: CancellationToken) {
    let stage = match stop.run_until_cancelled(Stage::in_world(&url, None)).await {
        Some(Ok(stage)) => Arc::new(stage),
        Some(Err(error)) => return tracing::warn!("the bots cannot start: {error:#}"),
        None => return,
    };
    let role = |index: u32| Role {
        destination: stage.venue.spawn(),
        transport: Transport::WebSocket,
        behaviour: Box::new(Stroll::default()),
        is_watchful: false,
        is_batched: false,
        rng: Rng::with_seed(index.into()),
    };
    let mut bots: JoinSet<()> = (0..count).map(|index| bot::live(stage.clone(), role(index))).collect();
    while let Some(Some(_)) = stop.run_until_cancelled(bots.join_next()).await {
        if !stop.is_cancelled() {
            for (problem, count) in std::mem::take(&mut stage.tally.lock().problems) {
                tracing::warn!(count, problem, "a bot has stopped");
            }
        }
    }
    stage.phase.send_replace(RunPhase::Finishing);
    while bots.join_next().await.is_some() {}
}
