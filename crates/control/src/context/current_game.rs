//! Each game's latest revision. The store has the last word, as another process may have published since.

use std::collections::BTreeMap;
use std::sync::Arc;

use hexshard_protocol::GameId;

use crate::context::Context;
use crate::game_revision::GameRevision;
use crate::store::durable::game::RecordTable;
use crate::store::durable::{ReadTx, Span};
use crate::store::{StoreError, Stored};

pub(crate) type Games = BTreeMap<GameId, Arc<GameRevision>>;

/// Usually costs one small read.
pub(crate) async fn all(cx: &Context, tx: &mut dyn ReadTx) -> Stored<Arc<Games>> {
    let latest = |games: &Games| games.values().map(|game| game.revision).max().unwrap_or(0);
    let mut games = cx.games.read().clone();
    let newer = tx.scan_records(RecordTable::Game, latest(&games) + 1, Span::ALL).await?;
    if newer.is_empty() {
        return Ok(games);
    }
    for row in newer {
        let game: GameRevision = row.read()?;
        Arc::make_mut(&mut games).insert(game.id, Arc::new(game));
    }
    *cx.games.write() = games.clone();
    Ok(games)
}

/// `id` is that of a stored world or zone.
pub(crate) async fn read(cx: &Context, tx: &mut dyn ReadTx, id: GameId) -> Stored<Arc<GameRevision>> {
    all(cx, tx).await?.get(&id).cloned().ok_or_else(|| StoreError::Damaged(format!("game {id} is missing")))
}

/// For a caller who is in no transaction.
pub(crate) async fn find(cx: &Context, id: GameId) -> Stored<Arc<GameRevision>> {
    read(cx, &mut *cx.durable.peek().await?, id).await
}
