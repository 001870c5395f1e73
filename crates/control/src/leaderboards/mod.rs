//! A world's leaderboards: reading them, and taking scores off them. Only commits put scores on.

mod board;
pub(crate) mod scoring;

pub(crate) use board::Board;
use board::ScoreChange;
use hexshard_protocol::api::{Leaderboard, LeaderboardRow, Pagination};
use hexshard_protocol::{PlayerId, WorldId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::context::Context;
use crate::names::lookup;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::operator::{AdminAction, Operator};
use crate::requests::paging::Page;
use crate::store::Stored;
use crate::store::durable::scores::BoardId;
use crate::store::durable::{ReadTx, Tx};
use crate::worlds::catalogue;

const KEYS_PER_STEP: u64 = 1000;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct LeaderboardList {
    /// In order of name.
    leaderboards: Vec<Leaderboard>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct LeaderboardPage {
    /// The highest score first, and equal scores in order of player id.
    rows: Vec<LeaderboardRow>,
    pagination: Pagination,
}

/// A board that nobody has scored on is empty.
async fn open<'a>(tx: &mut dyn ReadTx, id: BoardId<'a>) -> ServiceResult<Board<'a>> {
    catalogue::stored(tx, id.world).await?;
    Leaderboard::check_name(id.name)?;
    Ok(Board::open(tx, id).await?)
}

pub(crate) async fn list(cx: &Context, world: WorldId) -> ServiceResult<LeaderboardList> {
    let mut tx = cx.durable.peek().await?;
    catalogue::stored(&mut *tx, world).await?;
    Ok(LeaderboardList { leaderboards: tx.leaderboards(world).await? })
}

pub(crate) async fn page(cx: &Context, id: BoardId<'_>, page: Page) -> ServiceResult<LeaderboardPage> {
    let mut tx = cx.durable.snapshot().await?;
    let board = open(&mut *tx, id).await?;
    Ok(LeaderboardPage {
        rows: board.page(&mut *tx, page.span()).await?,
        pagination: page.of(board.players()),
    })
}

/// The refusal is the same for a player who does not exist, as anyone may ask.
pub(crate) async fn row(cx: &Context, id: BoardId<'_>, player: &str) -> ServiceResult<LeaderboardRow> {
    let mut tx = cx.durable.snapshot().await?;
    let board = open(&mut *tx, id).await?;
    let row = match lookup::find_player(&mut *tx, player).await? {
        Some(player) => board.row_of(&mut *tx, player.id).await?,
        None => None,
    };
    row.ok_or_else(|| not_found("score of player", format_args!("{player:.64} on {}", id.name)))
}

pub(crate) async fn remove_score(
    cx: &Context,
    mut by: Operator,
    id: BoardId<'_>,
    player: &str,
) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &"remove").await? {
        return Ok(reply);
    }
    let mut board = open(&mut *tx, id).await?;
    let player = lookup::player(&mut *tx, player).await?;
    let Some(was) = board.score_of(&mut *tx, player.id).await? else {
        return Err(not_found("score of player", format_args!("{} on {}", player.name, id.name)));
    };
    board.change(&mut *tx, &[ScoreChange { player: player.id, was: Some(was), score: None }]).await?;
    let detail = format!("{}: {was} on {} in {}", player.name, id.name, id.world);
    by.finish(tx, AdminAction { action: "remove_score", target: player.id.to_string(), detail }, &()).await
}

pub(crate) async fn remove_board(cx: &Context, mut by: Operator, id: BoardId<'_>) -> ServiceResult<()> {
    let mut tx = cx.durable.snapshot().await?;
    if let Some(reply) = by.retry.stored_reply(&mut *tx, &"remove").await? {
        return Ok(reply);
    }
    let players = open(&mut *tx, id).await?.players();
    drop(tx);
    clear(cx, id).await?;
    let detail = format!("{}: {players} scores", id.name);
    let act = AdminAction { action: "remove_leaderboard", target: id.world.to_string(), detail };
    by.finish(cx.durable.write().await?, act, &()).await
}

/// In short transactions from the bottom up, each of which leaves the board's ranks right.
async fn clear(cx: &Context, id: BoardId<'_>) -> Stored<()> {
    loop {
        let mut tx = cx.durable.write().await?;
        let mut board = Board::open(&mut *tx, id).await?;
        board.remove_some(&mut *tx).await?;
        tx.commit().await?;
        if board.players() == 0 {
            return Ok(());
        }
    }
}

/// One bounded step of clearing all the world's boards, and then their keys. False if there was nothing left to clear.
pub(crate) async fn clear_some(tx: &mut dyn Tx, world: WorldId) -> Stored<bool> {
    let Some(board) = tx.leaderboards(world).await?.pop() else {
        return Ok(tx.remove_score_keys(world, KEYS_PER_STEP).await? > 0);
    };
    Board::open(tx, BoardId { world, name: &board.name }).await?.remove_some(tx).await?;
    Ok(true)
}

/// For an account that is being deleted.
pub(crate) async fn forget_player(tx: &mut dyn Tx, player: PlayerId) -> Stored<()> {
    for row in tx.scores_of(player).await? {
        let mut board = Board::open(tx, BoardId { world: row.world, name: &row.board }).await?;
        board.change(tx, &[ScoreChange { player, was: Some(row.score), score: None }]).await?;
    }
    Ok(())
}
