//! Finding a player by what a person would type.

use crate::refusals::{ServiceResult, not_found};
use crate::store::Stored;
use crate::store::durable::{PlayerRow, ReadTx};

/// Longer than any name, however it is composed.
const MAX_BYTES: usize = 4096;

/// An id goes first, as a stored name may be another player's id.
pub(crate) async fn find_player(tx: &mut dyn ReadTx, id_or_name: &str) -> Stored<Option<PlayerRow>> {
    if let Ok(id) = id_or_name.parse()
        && let Some(player) = tx.player(id).await?
    {
        return Ok(Some(player));
    }
    if id_or_name.len() > MAX_BYTES {
        return Ok(None);
    }
    match tx.player_named(&super::key(id_or_name)).await? {
        Some((id, _)) => tx.player(id).await,
        None => Ok(None),
    }
}

pub(crate) async fn player(tx: &mut dyn ReadTx, id_or_name: &str) -> ServiceResult<PlayerRow> {
    find_player(tx, id_or_name).await?.ok_or_else(|| not_found("player", format_args!("{id_or_name:.64}")))
}
