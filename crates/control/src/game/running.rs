//! What nodes have found in the game by loading it. It is stored, so that it holds while no node is up.

use hexshard_protocol::api::RunningGame;

use crate::context::Context;
use crate::store::Stored;
use crate::store::durable::ReadTx;
use crate::store::durable::game::{RecordRow, RecordTable};

const NAME: &str = "current";

/// Nothing until a node has loaded a game.
pub(crate) async fn read(tx: &mut dyn ReadTx) -> Stored<Option<RunningGame>> {
    tx.records(RecordTable::RunningGame, &[NAME.into()]).await?.pop().map(|row| row.read()).transpose()
}

/// A node that is still on an earlier revision changes nothing.
pub(crate) async fn hear(cx: &Context, game: RunningGame) -> Stored<()> {
    let is_news = |known: Option<RunningGame>| {
        known.is_none_or(|known| known != game && known.revision <= game.revision)
    };
    if is_news(read(&mut *cx.durable.peek().await?).await?) {
        let mut tx = cx.durable.write().await?;
        if is_news(read(&mut *tx).await?) {
            tx.put_records(RecordTable::RunningGame, &[RecordRow::new(NAME, game.revision, &game)?]).await?;
            tx.commit().await?;
        }
    }
    Ok(())
}
