//! Reading the tail of a zone's log.

use hexshard_protocol::api::LogPage;

use crate::store::Stored;
use crate::store::durable::{ReadTx, ZoneRow};

/// A page ends with the commit that takes it past this many edits.
const PAGE_EDITS: usize = 10_000;

pub(crate) async fn page(tx: &mut dyn ReadTx, zone: ZoneRow, after: u64) -> Stored<LogPage> {
    let head = zone.log_head;
    if after >= head {
        return Ok(LogPage { entries: Vec::new(), head, truncated: after > head });
    }
    let batches = tx.log(zone.id, after, PAGE_EDITS).await?;
    let mut entries: Vec<_> = batches.into_iter().flat_map(|batch| batch.entries).collect();
    entries.retain(|entry| entry.number > after);
    let truncated = entries.first().is_none_or(|first| first.number != after + 1);
    if truncated {
        entries.clear();
    }
    Ok(LogPage { entries, head, truncated })
}
