//! Clearing what players hold in a world: their bags, states and places.

use std::collections::{BTreeSet, HashMap};

use hexshard_commit::avatars::last_in_a_world;
use hexshard_protocol::api::{Mail, World};
use hexshard_protocol::{Inventory, PlayerId, ZoneId};

use super::job::Goal;
use crate::access;
use crate::context::{Context, current_game};
use crate::inventories::{self, counts};
use crate::refusals::ServiceResult;
use crate::registry::ending::{Cause, Ending};
use crate::store::durable::{InventoryRow, InventoryScope, Party, PlayerRow, ReadTx, Tx};

const PLAYERS_PER_STEP: u64 = 200;

/// Gives the last player that it dealt with, or nothing if none was left.
pub(super) async fn clear_some(
    cx: &Context,
    tx: &mut dyn Tx,
    world: &World,
    goal: &Goal,
    after: PlayerId,
    ending: &mut Ending,
) -> ServiceResult<Option<PlayerId>> {
    let scope = InventoryScope::from(world);
    let rows = tx.inventory_rows_after(scope, after, PLAYERS_PER_STEP).await?;
    let ids = Vec::from_iter(rows.iter().map(|row| row.player));
    tx.remove_places(world.id, &ids).await?;
    // Players take a bag that the game's other worlds share with them when this one goes.
    if *goal == Goal::Delete && !world.own_inventories {
        return Ok(ids.last().copied());
    }
    let mut players: HashMap<_, _> = tx.players(&ids).await?.into_iter().map(|row| (row.id, row)).collect();
    let (mut cleared, mut using) = (Vec::new(), Vec::new());
    for row in rows {
        let Some(player) = players.remove(&row.player) else { continue };
        if is_held_in(tx, world, &row, &player).await? {
            if player.scope == scope {
                using.push(player);
            } else if access::last_hex(tx, &player).await?.is_some_and(|(last, _)| last == world.id) {
                access::send_back_to_spawn(tx, player.id, world).await?;
            }
            cleared.push(row);
        }
    }
    forget_states(cx, tx, using, ending).await?;
    empty_bags(cx, tx, world, goal, cleared).await?;
    Ok(ids.last().copied())
}

/// Whether the bag is the world's own, or was last used there.
async fn is_held_in(
    tx: &mut dyn ReadTx,
    world: &World,
    row: &InventoryRow,
    player: &PlayerRow,
) -> ServiceResult<bool> {
    Ok(match row.last_world {
        _ if world.own_inventories => true,
        Some(last) => last == world.id,
        // They have not been in a world with this bag since the first release, so their state says where they were.
        None if player.scope == row.scope => {
            access::last_hex(tx, player).await?.is_some_and(|(last, _)| last == world.id)
        }
        None => row
            .parked_state
            .as_ref()
            .and_then(last_in_a_world)
            .is_some_and(|it| it.zone_id.world() == Some(world.id)),
    })
}

/// For those whose saved state is the one to clear. An owned zone that holds any of them has a copy of it, and of their
/// bag, so its server is ended. Its players then join it again.
async fn forget_states(
    cx: &Context,
    tx: &mut dyn Tx,
    players: Vec<PlayerRow>,
    ending: &mut Ending,
) -> ServiceResult<()> {
    for holder in BTreeSet::from_iter(players.iter().filter_map(|player| player.holder)) {
        if let Some(server) = tx.server(holder).await? {
            ending.server(cx, tx, server, Cause::Lost).await?;
        }
    }
    let ids = Vec::from_iter(players.iter().map(|player| player.id));
    tx.remove_states(&ids).await?;
    let mut players = tx.players(&ids).await?;
    players.retain_mut(|player| player.zone.take_if(|zone| matches!(zone, ZoneId::Hex(..))).is_some());
    Ok(tx.update_players(&players).await?)
}

/// Each becomes a newcomer's, unless the world is being deleted.
async fn empty_bags(
    cx: &Context,
    tx: &mut dyn Tx,
    world: &World,
    goal: &Goal,
    mut rows: Vec<InventoryRow>,
) -> ServiceResult<()> {
    let (scope, ids) = (InventoryScope::from(world), Vec::from_iter(rows.iter().map(|row| row.player)));
    let waiting = tx.mail_in(scope, &Vec::from_iter(ids.iter().copied().map(Party::Player))).await?;
    // A ruling may be owed for credits that the player has paid.
    let void = waiting
        .into_iter()
        .filter(|it| matches!(it.mail, Mail::Grant { .. } | Mail::Travel { .. } | Mail::Portal(_)));
    let (void, letters): (Vec<_>, Vec<_>) = void.map(|letter| (letter.id, letter.mail)).unzip();
    tx.remove_mail(&void).await?;
    inventories::destroy_mail(tx, scope.game, &letters).await?;

    let mut issued = Vec::from_iter(rows.iter().flat_map(|row| counts(&row.inventory.items, -1)));
    if *goal == Goal::Delete {
        tx.remove_inventories(scope, &ids).await?;
    } else {
        let items =
            inventories::starting_items(cx, &current_game::read(cx, tx, scope.game).await?.bundle.manifest);
        issued.extend(counts(&items, rows.len() as i64));
        for row in &mut rows {
            row.inventory = Inventory {
                version: row.inventory.version + 1,
                items: items.clone(),
                ..Inventory::default()
            };
            (row.last_world, row.parked_state) = (Some(world.id), None);
        }
        tx.put_inventory_rows(&rows).await?;
    }
    Ok(tx.issue_items(scope.game, &issued).await?)
}
