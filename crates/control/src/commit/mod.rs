//! Commits: a batch of actions in one transaction, which first checks that the server is still live.

mod actions;
mod checks;
mod draft;
mod game_records;
mod letters;
mod needs;
mod notices;
mod petitions;
mod staged;
pub(crate) mod teleports;
mod unnumbered;

use std::sync::Arc;

use draft::Draft;
use hexshard_protocol::api::{Commit, Committed, LogPage, Outcome, PlayerInventory};
use hexshard_protocol::{Code, PlayerId, ZoneId};
pub(crate) use letters::MAILBOX_LETTERS;
use notices::Notices;
use serde::{Deserialize, Serialize};
pub(crate) use unnumbered::apply;

use crate::auth::trust::Trust;
use crate::blocks::log;
use crate::context::Context;
use crate::context::write_lock;
use crate::refusals::{ServiceResult, internal, refuse, require, server_gone};
use crate::registry::servers;
use crate::store::durable::{Tx, ZoneRow};

/// A commit with more operations than this would hold up the other requests of its thread.
const INLINE_OPERATIONS: usize = 2000;
const PLAIN: Outcome = Outcome::Applied { handed_off: Vec::new(), posted: Vec::new() };

/// Enough of a reply to give it again.
#[derive(Serialize, Deserialize)]
struct Receipt {
    actions: usize,
    /// By position, the outcomes that say more than "applied".
    exceptions: Vec<(usize, Outcome)>,
    bags: Vec<PlayerId>,
}

pub(crate) async fn commit(cx: &Context, commit: Commit, trust: Trust) -> ServiceResult<Committed> {
    let commit = Arc::new(commit);
    write_lock::optimistically(cx, |tx| commit_in(cx, tx, commit.clone(), trust)).await
}

async fn commit_in(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    commit: Arc<Commit>,
    trust: Trust,
) -> ServiceResult<Committed> {
    let Commit { server_id, epoch, sequence, ref actions, log_after, .. } = *commit;
    require(sequence < 1 << 53, "sequence must be below 2^53")?;
    let server = servers::alive(&mut *tx, server_id).await?;
    if server.epoch != epoch {
        return Err(server_gone(server_id));
    }
    match tx.receipt(server_id).await? {
        Some((latest, receipt)) if sequence == latest => {
            let receipt = serde_json::from_str(&receipt).map_err(internal)?;
            return replay(&mut *tx, server.zone, receipt, actions.len(), log_after).await;
        }
        Some((latest, _)) if sequence < latest => {
            return refuse(Code::StaleCommit, format!("commit {sequence} comes after commit {latest}"));
        }
        _ => {}
    }

    let mut draft = Draft::load(cx, &mut *tx, server, actions).await?;
    let head_before = draft.editor.zone().log_head;
    let is_small = actions.iter().map(|action| action.operations.len()).sum::<usize>() <= INLINE_OPERATIONS;
    let run = move || (actions::run(&mut draft, &commit.actions, trust), draft);
    let ((outcomes, bags), draft) =
        if is_small { run() } else { tokio::task::spawn_blocking(run).await.map_err(internal)? };

    let bag_of = |&player_id: &PlayerId| {
        Some(PlayerInventory { player_id, inventory: draft.bags.get(player_id)?.clone() })
    };
    let inventories = bags.iter().filter_map(bag_of).collect();
    let (notices, zone) = (Notices::of(&draft, head_before), draft.editor.zone());
    let entries = draft.save(cx, &mut *tx).await?;
    let exceptions = outcomes.iter().cloned().enumerate().filter(|(_, outcome)| *outcome != PLAIN).collect();
    let receipt = Receipt { actions: outcomes.len(), exceptions, bags: bags.into_iter().collect() };
    tx.put_receipt(server_id, sequence, &serde_json::to_string(&receipt).map_err(internal)?).await?;
    let log = if log_after == Some(head_before) {
        LogPage { entries, head: zone.log_head, truncated: false }
    } else {
        log_page(&mut *tx, zone, log_after).await?
    };
    tx.commit().await?;

    outcomes.iter().for_each(|outcome| cx.metrics.committed(outcome));
    notices.send(cx).await?;
    Ok(Committed { outcomes, log, inventories, records: None })
}

async fn replay(
    tx: &mut dyn Tx,
    zone: ZoneId,
    receipt: Receipt,
    actions: usize,
    log_after: Option<u64>,
) -> ServiceResult<Committed> {
    if actions != receipt.actions {
        return refuse(Code::StaleCommit, "that sequence number was used for a commit with other actions");
    }
    let mut outcomes = vec![PLAIN; actions];
    receipt.exceptions.into_iter().for_each(|(at, outcome)| outcomes[at] = outcome);
    let bags = tx.inventories(&receipt.bags).await?.into_iter();
    let inventories = bags.map(|(player_id, inventory)| PlayerInventory { player_id, inventory }).collect();
    let zone = tx.zone(zone).await?;
    Ok(Committed { outcomes, log: log_page(tx, zone, log_after).await?, inventories, records: None })
}

async fn log_page(tx: &mut dyn Tx, zone: ZoneRow, after: Option<u64>) -> ServiceResult<LogPage> {
    Ok(log::page(tx, zone, after.unwrap_or(zone.log_head)).await?)
}
