//! A player has a bag and a state in each [`InventoryScope`], and uses one scope at a time.
//!
//! Their saved state is that of the scope in use. When a server of another scope takes them, it is parked beside its
//! bag and the other's is brought out. Where they stand belongs to no scope, and stays in the saved state.

use hexshard_protocol::api::{Mail, Manifest};
use hexshard_protocol::{
    BagLimits, Character, GameId, Inventory, ItemId, Items, PlayerId, PlayerState, WorldId,
};
use hexshard_world::BlockKind;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::{Context, current_game};
use crate::store::Stored;
use crate::store::durable::{InventoryRow, InventoryScope, PlayerRow, Tx};
use crate::worlds::zone_info::ZoneInfo;

/// What a player has in one game, or in a world that keeps its own inventories.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct ScopedInventory {
    game_id: GameId,
    /// Null for the bag that the game's other worlds and its owned zones share.
    #[schema(required)]
    world_id: Option<WorldId>,
    inventory: Inventory,
    /// Their state there. Null where they are now, and where they have none.
    #[schema(required)]
    state: Option<PlayerState>,
}

impl From<InventoryRow> for ScopedInventory {
    fn from(InventoryRow { scope, inventory, parked_state, .. }: InventoryRow) -> Self {
        Self { game_id: scope.game, world_id: scope.world, inventory, state: parked_state }
    }
}

/// The bag in use, and all of them.
pub(crate) fn describe(rows: Vec<InventoryRow>, player: &PlayerRow) -> (Inventory, Vec<ScopedInventory>) {
    let in_use = rows.iter().find(|row| row.scope == player.scope).map(|row| row.inventory.clone());
    (in_use.unwrap_or_default(), rows.into_iter().map(ScopedInventory::from).collect())
}

/// As changes to the totals issued. `times` is negative for items that go.
pub(crate) fn counts(items: &Items, times: i64) -> impl Iterator<Item = (ItemId, i64)> {
    items.iter().map(move |(&item, &count)| (item, times * i64::from(count)))
}

/// For letters that have been removed: takes what they carried off the totals.
pub(crate) async fn destroy_mail(tx: &mut dyn Tx, game: GameId, letters: &[Mail]) -> Stored<()> {
    let (mut things, mut issued) = (Vec::new(), Vec::new());
    for mail in letters {
        if let Mail::Thing(thing) = mail {
            things.push(thing.id);
        }
        if let Some((items, _)) = mail.contents() {
            issued.extend(counts(&items, -1));
        }
    }
    tx.remove_things(&things).await?;
    tx.issue_items(game, &issued).await
}

pub(crate) fn starting_items(cx: &Context, manifest: &Manifest) -> Items {
    let mut items = manifest.starting_items.clone();
    if items.is_empty() {
        let count = cx.settings.starter_blocks;
        let kinds = BlockKind::ALL.iter().filter(|kind| kind.block.is_solid() && count > 0);
        items.extend(kinds.map(|kind| (ItemId::from(kind.block), count)));
    }
    BagLimits::of(manifest).fill(&items)
}

/// A newcomer's row, whose items it issues. The caller saves it.
pub(crate) async fn issue_first(
    cx: &Context,
    tx: &mut dyn Tx,
    player: PlayerId,
    scope: InventoryScope,
) -> Stored<InventoryRow> {
    let items = starting_items(cx, &current_game::read(cx, tx, scope.game).await?.bundle.manifest);
    tx.issue_items(scope.game, &Vec::from_iter(counts(&items, 1))).await?;
    let inventory = Inventory { version: 1, items, ..Inventory::default() };
    Ok(InventoryRow { player, scope, inventory, last_world: None, parked_state: None })
}

/// For a player whom a server of the zone is taking. The caller saves their row.
pub(crate) async fn enter(
    cx: &Context,
    tx: &mut dyn Tx,
    player: &mut PlayerRow,
    zone: &ZoneInfo,
) -> Stored<()> {
    let scope = zone.inventory_scope();
    let stored = tx.inventory_row(scope, player.id).await?;
    let mut row = match stored.clone() {
        Some(row) => row,
        None => issue_first(cx, tx, player.id, scope).await?,
    };
    row.last_world = zone.id().world().or(row.last_world);
    if player.scope != scope {
        let mut left = tx.states(&[player.id]).await?.pop().map(|(_, state)| state);
        if let Some(old) = tx.inventory_row(player.scope, player.id).await? {
            // A client keeps the later of two bags.
            row.inventory.version = row.inventory.version.max(old.inventory.version) + 1;
            tx.put_inventory_rows(&[InventoryRow { parked_state: left.clone(), ..old }]).await?;
        }
        let max_health = current_game::read(cx, tx, scope.game).await?.bundle.manifest.combat.max_health;
        let parked = row.parked_state.take();
        if let Some(left) = left.as_mut().filter(|_| parked.is_none()) {
            // A place in a world where they have no state is from before its reset.
            left.home.take_if(|home| home.zone_id.world() == zone.id().world());
        }
        let state = resume(left, parked, max_health);
        tx.put_states(&Vec::from_iter(state.map(|state| (player.id, state)))).await?;
        player.scope = scope;
    }
    if stored.as_ref() != Some(&row) {
        tx.put_inventory_rows(&[row]).await?;
    }
    Ok(())
}

/// The place of the state that is `left`, with all else from the one that was `parked`, or else as for a newcomer.
fn resume(left: Option<PlayerState>, parked: Option<PlayerState>, max_health: u16) -> Option<PlayerState> {
    let Some(left) = left else { return parked };
    Some(match parked {
        Some(PlayerState { health, game, character, .. }) => {
            PlayerState { health, game, character: Character { ride: None, ..character }, ..left }
        }
        None => PlayerState {
            health: max_health,
            game: Default::default(),
            character: Default::default(),
            ..left
        },
    })
}
