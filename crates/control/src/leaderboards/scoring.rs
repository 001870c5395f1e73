//! Leaderboards within a commit: the scores that it reads and writes, and the ranks and pages that its rulings carry.

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};

use hexshard_commit::{BoardQuery, MailChanges, ScoreChanges, StoredScores};
use hexshard_protocol::api::LeaderboardRow;
use hexshard_protocol::{Code, MailId, PlayerId, WorldId, ZoneId};

use super::board::{Board, ScoreChange};
use crate::context::Context;
use crate::refusals::ServiceResult;
use crate::store::Stored;
use crate::store::durable::scores::BoardId;
use crate::store::durable::{ReadTx, Span, Tx};
use crate::worlds::catalogue;

/// More than any world's name has.
const WORLD_CHARS: usize = 1024;

pub(crate) async fn load(
    tx: &mut dyn ReadTx,
    zone: ZoneId,
    wanted: BTreeSet<(String, PlayerId)>,
) -> Stored<StoredScores> {
    let (mut stored, wanted) = (StoredScores::default(), Vec::from_iter(wanted));
    let Some(world) = zone.world() else { return Ok(stored) };
    let found = tx.scores(world, &wanted).await?;
    if found.len() < wanted.len() {
        stored.boards.extend(tx.leaderboards(world).await?.into_iter().map(|board| board.name));
    }
    stored.scores.extend(found.into_iter().map(|row| ((row.board, row.player), row.score)));
    Ok(stored)
}

/// Completes the rulings in `mail`, which is yet to be saved.
pub(crate) async fn save(
    cx: &Context,
    tx: &mut dyn Tx,
    zone: ZoneId,
    changes: ScoreChanges,
    mail: &mut MailChanges,
) -> ServiceResult<()> {
    let mut boards = Boards::default();
    if let Some(world) = zone.world() {
        for writes in changes.writes.chunk_by(|one, other| one.board == other.board) {
            let scores = writes.iter().map(|it| ScoreChange {
                player: it.player_id,
                was: it.was,
                score: Some(it.score),
            });
            let scores = Vec::from_iter(scores);
            boards.open(tx, world, &writes[0].board).await?.change(tx, &scores).await?;
        }
        fill_ranks(tx, &mut boards, world, &changes.queries, mail).await?;
    }
    fill_pages(cx, tx, &mut boards, &changes.queries, mail).await
}

/// Those that the commit has opened so far.
#[derive(Default)]
struct Boards<'a>(BTreeMap<(WorldId, &'a str), Board<'a>>);

impl<'a> Boards<'a> {
    async fn open(&mut self, tx: &mut dyn ReadTx, world: WorldId, name: &'a str) -> Stored<&mut Board<'a>> {
        Ok(match self.0.entry((world, name)) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(unopened) => unopened.insert(Board::open(tx, BoardId { world, name }).await?),
        })
    }
}

/// A war's end may score a thousand players at once, so this costs one statement for each distinct score.
async fn fill_ranks<'a>(
    tx: &mut dyn ReadTx,
    boards: &mut Boards<'a>,
    world: WorldId,
    queries: &'a [(MailId, BoardQuery)],
    mail: &mut MailChanges,
) -> Stored<()> {
    let mut wanted = BTreeSet::new();
    for (_, query) in queries {
        if let BoardQuery::Rank { board, player_id, .. } = query {
            wanted.insert((board.clone(), *player_id));
        }
    }
    let players = tx.players(&Vec::from_iter(wanted.iter().map(|&(_, player)| player))).await?;
    let names = BTreeMap::from_iter(players.into_iter().map(|it| (it.id, it.name)));
    let saved = tx.scores(world, &Vec::from_iter(wanted)).await?;
    let saved = BTreeMap::from_iter(saved.iter().map(|row| ((row.board.as_str(), row.player), row.score)));
    let mut ranks = BTreeMap::new();
    for (letter, query) in queries {
        let &BoardQuery::Rank { ref board, player_id, score } = query else { continue };
        let Some(ruling) = mail.ruling(*letter) else { continue };
        let rank = match ranks.entry((board, score)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                *unknown.insert(boards.open(tx, world, board).await?.rank(tx, score).await?)
            }
        };
        // A later petition of this commit may have raised the player's own score above this one.
        let has_risen = saved.get(&(board.as_str(), player_id)).is_some_and(|&last| last > score);
        let name = names.get(&player_id).cloned().unwrap_or_default();
        ruling.own = Some(LeaderboardRow { rank: rank - u64::from(has_risen), player_id, name, score });
    }
    Ok(())
}

async fn fill_pages<'a>(
    cx: &Context,
    tx: &mut dyn ReadTx,
    boards: &mut Boards<'a>,
    queries: &'a [(MailId, BoardQuery)],
    mail: &mut MailChanges,
) -> ServiceResult<()> {
    for (letter, query) in queries {
        let &BoardQuery::Page { ref world, ref board, offset, count, player_id } = query else { continue };
        let Some(ruling) = mail.ruling(*letter) else { continue };
        let world = match catalogue::named(cx, tx, &format!("{world:.WORLD_CHARS$}")).await {
            Err(refusal) if refusal.code == Code::NotFound => {
                ruling.refusal = Some(refusal);
                continue;
            }
            found => found?.id,
        };
        let board = boards.open(tx, world, board).await?;
        ruling.rows = Some(board.page(tx, Span { offset, limit: count }).await?);
        if let Some(player) = player_id {
            ruling.own = board.row_of(tx, player).await?;
        }
    }
    Ok(())
}
