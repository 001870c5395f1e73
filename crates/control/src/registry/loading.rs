//! All that a server needs to start its zone: the blocks, the game's records and an owned zone's terms.

use std::time::Instant;

use hexshard_protocol::api::{Loaded, Records, StoredChunk};
use hexshard_protocol::{Code, GameId, ServerId};

use super::servers;
use crate::access::access_list::AccessList;
use crate::context::Context;
use crate::game::state;
use crate::mail::dead_letters;
use crate::refusals::{ServiceResult, refuse};
use crate::store::Stored;
use crate::store::durable::Counter;
use crate::worlds::catalogue;
use crate::worlds::zone_info::ZoneInfo;

pub(crate) async fn load(cx: &Context, server: ServerId, game: GameId) -> ServiceResult<Loaded> {
    let mut tx = cx.durable.write().await?;
    let first_number = tx.take_numbers(Counter::Thing, Records::NUMBERS).await?;
    let zone = servers::alive(&mut *tx, server).await?.zone;
    // The server keeps what it is told of its world, which may have been reset since this process last looked.
    if let Some(id) = zone.world() {
        cx.worlds.put(Instant::now(), catalogue::stored(&mut *tx, id).await?);
    }
    dead_letters::retry_put_off(&mut *tx, zone).await?;
    tx.commit().await?;
    let mut tx = cx.durable.snapshot().await?;
    let server = servers::alive(&mut *tx, server).await?;
    let zone_info = ZoneInfo::served(cx, &mut *tx, server.zone).await?;
    if server.node.is_some() && game != zone_info.game() {
        let message =
            format!("zone {} runs game {}, not {game}: upgrade the node", server.zone, zone_info.game());
        return refuse(Code::UnsupportedVersion, message);
    }
    let zone = tx.zone(server.zone).await?;
    let chunks = tx.zone_chunks(server.zone).await?.into_iter().map(|row| {
        row.verify()?;
        Ok(StoredChunk { position: row.stamp.position, version: row.stamp.version, edits: row.edits })
    });
    let mut terms = None;
    if let Some(owned) = zone_info.as_owned() {
        let held: Vec<_> = tx.held_by(server.id).await?.into_iter().map(|(player, _)| player).collect();
        terms = Some(AccessList::load(&mut *tx, owned, &held).await?.terms(owned));
    }
    Ok(Loaded {
        zone_id: server.zone,
        space: zone_info.space(),
        max_players: server.max_players,
        block_limit: zone_info.block_limit(cx.limits()),
        block_count: zone.block_count,
        log_head: zone.log_head,
        chunks: chunks.collect::<Stored<_>>()?,
        records: state::records(&mut *tx, server.zone, first_number).await?,
        terms,
    })
}
