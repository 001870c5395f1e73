//! Commits: load what a batch of actions names, run it through `hexshard_commit`, and save, all in one transaction.

mod load;
mod notices;
mod orders;
mod petition_keys;
mod records;
mod save;
pub(crate) mod teleports;
mod unnumbered;

use std::sync::Arc;

use hexshard_commit::{Receipt, Safeguards, Sequence, Trust, ZoneRow, check_epoch, check_sequence};
use hexshard_protocol::ZoneId;
use hexshard_protocol::api::{Commit, Committed, LogPage, PlayerInventory};
use load::load;
use save::save;
pub(crate) use unnumbered::apply;

use crate::blocks::log;
use crate::context::{Context, write_lock};
use crate::game::changes;
use crate::refusals::{ServiceResult, internal, server_gone};
use crate::store::durable::Tx;
use crate::worlds::zone_info::ZoneInfo;

/// A commit with more operations and reads than this would hold up the other requests of its thread.
const INLINE_OPERATIONS: usize = 2000;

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
    let Commit { server_id, sequence, ref actions, log_after, records_after, .. } = *commit;
    let server = tx.server(server_id).await?;
    check_epoch(&commit, server.as_ref().map(|server| server.epoch), Safeguards::default())?;
    let server = server.ok_or_else(|| server_gone(server_id))?;
    if let Sequence::Repeated(receipt) = check_sequence(&commit, tx.receipt(server_id).await?)? {
        let receipt = serde_json::from_str(&receipt).map_err(internal)?;
        return replay(cx, &mut *tx, &commit, server.zone, receipt).await;
    }

    let (input, originals) = load(cx, &mut *tx, server, actions, trust, records_after).await?;
    let head_before = input.blocks.zone().log_head;
    let size: usize = actions.iter().map(|action| action.operations.len() + action.reads.len()).sum();
    let is_small = size <= INLINE_OPERATIONS;
    let run = move || hexshard_commit::run(input, &commit.actions);
    let (reply, changes) =
        if is_small { run() } else { tokio::task::spawn_blocking(run).await.map_err(internal)? };

    let zone = changes.blocks.zone;
    let (entries, notices) = save(cx, &mut *tx, originals, changes).await?;
    tx.put_receipt(server_id, sequence, &serde_json::to_string(&reply.receipt()).map_err(internal)?).await?;
    let log = if log_after == Some(head_before) {
        LogPage { entries, head: zone.log_head, truncated: false }
    } else {
        log_page(&mut *tx, zone, log_after).await?
    };
    let records = match reply.news {
        Some(news) => Some(changes::describe(&mut *tx, zone.id, news).await?),
        None => None,
    };
    tx.commit().await?;

    for outcome in &reply.outcomes {
        cx.metrics.committed(outcome);
    }
    notices.send(cx).await?;
    Ok(Committed { outcomes: reply.outcomes, log, inventories: reply.inventories, records })
}

/// The outcomes are those of the first time. All else is as it stands now.
async fn replay(
    cx: &Context,
    tx: &mut dyn Tx,
    commit: &Commit,
    zone: ZoneId,
    receipt: Receipt,
) -> ServiceResult<Committed> {
    let outcomes = receipt.outcomes_of(commit)?;
    let scope = ZoneInfo::served(cx, tx, zone).await?.inventory_scope();
    let bags = tx.inventories(scope, receipt.bags()).await?.into_iter();
    let inventories = bags.map(|(player_id, inventory)| PlayerInventory { player_id, inventory }).collect();
    let records = changes::since(tx, zone, commit.server_id, commit.records_after).await?;
    let zone = tx.zone(zone).await?;
    Ok(Committed { outcomes, log: log_page(tx, zone, commit.log_after).await?, inventories, records })
}

async fn log_page(tx: &mut dyn Tx, zone: ZoneRow, after: Option<u64>) -> ServiceResult<LogPage> {
    Ok(log::page(tx, zone, after.unwrap_or(zone.log_head)).await?)
}
