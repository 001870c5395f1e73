//! Where a player is in each world, and how far they may reach from there.

use hexshard_commit::avatars::last_in_a_world;
use hexshard_protocol::api::World;
use hexshard_protocol::{Code, Home, PlayerId, PlayerState, WorldId, ZoneId};
use hexshard_world::{Body, Hex};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::refusals::{ServiceResult, refuse};
use crate::store::Stored;
use crate::store::durable::game::{RecordRow, RecordTable};
use crate::store::durable::{PlayerRow, ReadTx, Span, Tx};

/// Where a player was in a world when they left it for an owned zone or another world.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct LastPlace {
    zone_id: ZoneId,
    /// Null if no server had saved them in that world.
    #[schema(value_type = Option<Object>)]
    body: Option<Body>,
}

fn as_hex(zone: ZoneId) -> Option<(WorldId, Hex)> {
    zone.world().map(|world| (world, zone.part()))
}

async fn state_of(tx: &mut dyn ReadTx, player: PlayerId) -> Stored<Option<PlayerState>> {
    Ok(tx.states(&[player]).await?.pop().map(|(_, state)| state))
}

async fn last_place(tx: &mut dyn ReadTx, player: PlayerId, world: WorldId) -> Stored<Option<LastPlace>> {
    tx.records(RecordTable::Places(player), &[world.to_string()])
        .await?
        .pop()
        .map(|row| row.read())
        .transpose()
}

pub(crate) async fn last_places(tx: &mut dyn ReadTx, player: PlayerId) -> Stored<Vec<LastPlace>> {
    tx.scan_records(RecordTable::Places(player), 0, Span::ALL).await?.iter().map(RecordRow::read).collect()
}

/// For a player in an owned zone, whose state still says where they were in a world that is being reset.
pub(crate) async fn send_back_to_spawn(tx: &mut dyn Tx, player: PlayerId, world: &World) -> Stored<()> {
    let place = LastPlace { zone_id: ZoneId::Hex(world.id, world.spawn_hex()), body: None };
    tx.put_records(RecordTable::Places(player), &[RecordRow::new(world.id.to_string(), 0, &place)?]).await
}

pub(crate) async fn forget_places(tx: &mut dyn Tx, player: PlayerId) -> Stored<()> {
    let rows = tx.scan_records(RecordTable::Places(player), 0, Span::ALL).await?;
    tx.remove_records(RecordTable::Places(player), &rows.into_iter().map(|row| row.name).collect::<Vec<_>>())
        .await
}

/// The hex where the player is or left, or from which they went to an owned zone.
pub(crate) async fn last_hex(
    tx: &mut dyn ReadTx,
    player: &PlayerRow,
) -> ServiceResult<Option<(WorldId, Hex)>> {
    if !matches!(player.zone, Some(ZoneId::Owned(_))) {
        return Ok(player.zone.and_then(as_hex));
    }
    Ok(state_of(tx, player.id)
        .await?
        .as_ref()
        .and_then(last_in_a_world)
        .and_then(|home| as_hex(home.zone_id)))
}

/// The world that the player is in or left, or from which they went to an owned zone.
pub(crate) async fn last_world(tx: &mut dyn ReadTx, player: &PlayerRow) -> ServiceResult<Option<WorldId>> {
    Ok(match last_hex(tx, player).await? {
        Some((world, _)) => Some(world),
        // A reset has taken their place away.
        None => tx.inventory_row(player.scope, player.id).await?.and_then(|row| row.last_world),
    })
}

/// For a join that follows no portal.
pub(crate) async fn check_way_in(
    tx: &mut dyn ReadTx,
    player: &PlayerRow,
    world: &World,
) -> ServiceResult<()> {
    if world.portals_only && last_world(tx, player).await? != Some(world.id) {
        return refuse(Code::Forbidden, format!("the only way into {} is by a portal", world.name));
    }
    Ok(())
}

/// Where the player is in a world, or left it. `None` if they have never been there.
pub(crate) async fn hex_in(
    tx: &mut dyn ReadTx,
    player: &PlayerRow,
    world: WorldId,
) -> ServiceResult<Option<Hex>> {
    match player.zone {
        Some(ZoneId::Hex(here, hex)) if here == world => Ok(Some(hex)),
        _ => match last_place(tx, player.id, world).await? {
            Some(place) => Ok(Some(place.zone_id.part())),
            None => Ok(last_hex(tx, player).await?.filter(|&(last, _)| last == world).map(|(_, hex)| hex)),
        },
    }
}

/// For a player whose row is about to name the zone `to`: notes their place in a world that they leave, and puts
/// them back at their place in one that they return to.
pub(crate) async fn change_world(tx: &mut dyn Tx, player: &PlayerRow, to: ZoneId) -> ServiceResult<()> {
    if player.zone.is_some_and(|from| from == to || from.world().is_some() && from.world() == to.world()) {
        return Ok(());
    }
    let state = state_of(tx, player.id).await?;
    let saved = state.as_ref().and_then(last_in_a_world);
    if let Some((world, hex)) = last_hex(tx, player).await?.filter(|&(world, _)| to.world() != Some(world)) {
        let zone_id = ZoneId::Hex(world, hex_in(tx, player, world).await?.unwrap_or(hex));
        let body = saved.filter(|saved| saved.zone_id.world() == Some(world)).map(|saved| saved.body);
        let row = RecordRow::new(world.to_string(), 0, &LastPlace { zone_id, body })?;
        tx.put_records(RecordTable::Places(player.id), &[row]).await?;
    }
    let Some(world) = to.world() else { return Ok(()) };
    let Some(LastPlace { zone_id, body }) = last_place(tx, player.id, world).await? else { return Ok(()) };
    tx.remove_records(RecordTable::Places(player.id), &[world.to_string()]).await?;
    if let Some((mut state, body)) = state.zip(body)
        && saved.is_none_or(|Home { zone_id, .. }| zone_id.world() != Some(world))
    {
        (state.zone_id, state.body, state.home, state.character.ride) = (zone_id, body, None, None);
        tx.put_states(&[(player.id, state)]).await?;
    }
    Ok(())
}

/// Without free travel, a player joins only their own hex, or the spawn if they have none.
pub(crate) fn check_join(own: Option<Hex>, world: &World, hex: Hex) -> ServiceResult<()> {
    let own = own.unwrap_or(world.spawn_hex());
    if hex == own {
        return Ok(());
    }
    let (name, Hex { q, r }) = (&world.name, own);
    refuse(
        Code::Forbidden,
        format!("{name} has no free travel: join the world, which takes you to hex {q},{r}"),
    )
}

/// Without free travel, a player sees their own hex and its neighbours. One of `hexes` must be among them.
pub(crate) fn check_sight(own: Option<Hex>, world: &World, hexes: &[Hex]) -> ServiceResult<()> {
    let own = own.unwrap_or(world.spawn_hex());
    if hexes.iter().any(|&hex| hex == own || own.direction_to(hex).is_some()) {
        return Ok(());
    }
    refuse(Code::Forbidden, "this world has no free travel, and that place is not near you")
}
