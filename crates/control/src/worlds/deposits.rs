//! The secret that places a world's concealed deposits. It is in backups, and no route gives it to anyone.

use hexshard_commit::{ChunkEditor, Concealment};
use hexshard_protocol::WorldId;
use hexshard_protocol::api::World;

use super::zone_info::ZoneInfo;
use crate::context::{Context, current_game};
use crate::store::durable::{ReadTx, Tx};
use crate::store::{StoreError, Stored};
use crate::system::random;

fn secret_name(world: WorldId) -> String {
    format!("deposits of {world}")
}

/// A world keeps its terrain, so one that is made without concealed deposits never needs a secret.
pub(crate) async fn make_secret(tx: &mut dyn Tx, world: &World) -> Stored<()> {
    if world.terrain.has_concealed_deposits() {
        tx.put_secret(&secret_name(world.id), &random::bytes()).await?;
    }
    Ok(())
}

/// Lets the editor reveal the zone's deposits, if it has any.
pub(crate) async fn conceal(
    cx: &Context,
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    editor: &mut ChunkEditor,
) -> Stored<()> {
    if let ZoneInfo::Hex(world, _) = zone_info
        && let Some(concealment) = concealment(cx, tx, world).await?
    {
        editor.conceal(concealment);
    }
    Ok(())
}

/// `None` for a world that conceals nothing.
pub(crate) async fn concealment(
    cx: &Context,
    tx: &mut dyn ReadTx,
    world: &World,
) -> Stored<Option<Concealment>> {
    if !world.terrain.has_concealed_deposits() {
        return Ok(None);
    }
    let missing = || StoreError::Damaged(format!("world {} has no secret for its deposits", world.id));
    let secret = tx.find_secret(&secret_name(world.id)).await?.ok_or_else(missing)?;
    Ok(Some(Concealment::new(
        &secret,
        current_game::read(cx, tx, world.game_id).await?.bundle.manifest.clone(),
    )))
}
