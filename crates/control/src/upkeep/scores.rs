//! The audit of leaderboards: the counts by which they are ranked match their scores.

use crate::leaderboards::Board;
use crate::store::Stored;
use crate::store::durable::scores::BoardId;
use crate::store::durable::{ReadTx, Span};

pub(super) async fn check(tx: &mut dyn ReadTx, breach: &mut (dyn FnMut(String) + Send)) -> Stored<()> {
    let mut counted = 0;
    for world in tx.worlds(Span::ALL).await?.0 {
        for board in tx.leaderboards(world.id).await? {
            counted += board.players;
            let (world, name) = (world.id, board.name.as_str());
            if !Board::open(tx, BoardId { world, name }).await?.is_sound(tx).await? {
                breach(format!("the counts of leaderboard {name} in world {world} do not match its scores"));
            }
        }
    }
    let stored = tx.score_count().await?;
    if stored != counted {
        breach(format!("{stored} scores are stored, and the worlds' leaderboards count {counted}"));
    }
    Ok(())
}
