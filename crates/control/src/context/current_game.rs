//! The game in force. The store has the last word, as another process may have published since.

use std::sync::Arc;

use hexshard_protocol::api::Tier;

use crate::context::Context;
use crate::game_revision::GameRevision;
use crate::store::Stored;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{ReadTx, Span};

/// Usually costs one small read.
pub(crate) async fn read(cx: &Context, tx: &mut dyn ReadTx) -> Stored<Arc<GameRevision>> {
    let cached = cx.game.read().clone();
    let Some(row) = tx.scan_records(RecordTable::Game, cached.revision + 1, Span::ALL).await?.pop() else {
        return Ok(cached);
    };
    let game = Arc::new(row.read::<GameRevision>()?);
    *cx.game.write() = game.clone();
    Ok(game)
}

/// For a caller who is in no transaction.
pub(crate) async fn find(cx: &Context) -> Stored<Arc<GameRevision>> {
    read(cx, &mut *cx.durable.peek().await?).await
}

/// The game's, or else the operator's.
pub(crate) async fn tiers(cx: &Context) -> Stored<Vec<Tier>> {
    let own = find(cx).await?.bundle.tiers.clone();
    Ok(if own.is_empty() { cx.settings.tiers.clone() } else { own })
}
