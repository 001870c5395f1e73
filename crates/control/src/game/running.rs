//! What nodes have found in each game by loading it. It is stored, so that it holds while no node is up.

use hexshard_protocol::GameId;
use hexshard_protocol::api::RunningGame;

use crate::context::Context;
use crate::game_revision::record_name;
use crate::store::Stored;
use crate::store::durable::ReadTx;
use crate::store::durable::game::{RecordRow, RecordTable};

/// Nothing until a node has loaded the game.
pub(crate) async fn read(tx: &mut dyn ReadTx, id: GameId) -> Stored<Option<RunningGame>> {
    tx.records(RecordTable::RunningGame, &[record_name(id)]).await?.pop().map(|row| row.read()).transpose()
}

/// A node that is still on an earlier revision changes nothing.
pub(crate) async fn hear(cx: &Context, game: RunningGame) -> Stored<()> {
    let is_news = |known: Option<RunningGame>| {
        known.is_none_or(|known| known != game && known.revision <= game.revision)
    };
    if is_news(read(&mut *cx.durable.peek().await?, game.id).await?) {
        let mut tx = cx.durable.write().await?;
        if is_news(read(&mut *tx, game.id).await?) {
            tx.put_records(
                RecordTable::RunningGame,
                &[RecordRow::new(record_name(game.id), game.revision, &game)?],
            )
            .await?;
            tx.commit().await?;
        }
    }
    Ok(())
}
