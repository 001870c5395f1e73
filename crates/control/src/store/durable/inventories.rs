//! Players' bags, one for each scope that they have played in, and the totals that the audit checks them against.

use std::fmt;
use std::str::FromStr;

use async_trait::async_trait;
use hexshard_protocol::api::World;
use hexshard_protocol::{BadId, GameId, Inventory, ItemId, PlayerId, PlayerState, WorldId};

use crate::store::Stored;

/// The zones in which a player has one bag and one state: all of a game's, or those of a world that keeps its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InventoryScope {
    pub(crate) game: GameId,
    pub(crate) world: Option<WorldId>,
}

impl From<GameId> for InventoryScope {
    fn from(game: GameId) -> Self {
        Self { game, world: None }
    }
}

impl From<&World> for InventoryScope {
    fn from(world: &World) -> Self {
        Self { game: world.game_id, world: world.own_inventories.then_some(world.id) }
    }
}

impl fmt::Display for InventoryScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.world {
            Some(world) => write!(f, "{}/{world}", self.game),
            None => self.game.fmt(f),
        }
    }
}

impl FromStr for InventoryScope {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, BadId> {
        Ok(match text.split_once('/') {
            Some((game, world)) => Self { game: game.parse()?, world: Some(world.parse()?) },
            None => Self { game: text.parse()?, world: None },
        })
    }
}

/// What a player has in one scope.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct InventoryRow {
    pub(crate) player: PlayerId,
    pub(crate) scope: InventoryScope,
    pub(crate) inventory: Inventory,
    /// Where they last played with this bag. The first release did not note it.
    pub(crate) last_world: Option<WorldId>,
    /// Their state here, while they use another scope.
    pub(crate) parked_state: Option<PlayerState>,
}

#[async_trait]
pub(crate) trait Inventories: Send {
    async fn inventories(
        &mut self,
        scope: InventoryScope,
        ids: &[PlayerId],
    ) -> Stored<Vec<(PlayerId, Inventory)>>;
    /// In every scope.
    async fn inventory_rows(&mut self, ids: &[PlayerId]) -> Stored<Vec<InventoryRow>>;
    async fn inventory_row(&mut self, scope: InventoryScope, id: PlayerId) -> Stored<Option<InventoryRow>>;
    /// In order of id.
    async fn inventory_rows_after(
        &mut self,
        scope: InventoryScope,
        after: PlayerId,
        limit: u64,
    ) -> Stored<Vec<InventoryRow>>;
    async fn items_issued(&mut self) -> Stored<Vec<(GameId, ItemId, i64)>>;
    async fn issued_of(&mut self, game: GameId, items: &[ItemId]) -> Stored<Vec<(ItemId, i64)>>;
}

#[async_trait]
pub(crate) trait InventoriesMut: Send {
    async fn put_inventories(
        &mut self,
        scope: InventoryScope,
        inventories: &[(PlayerId, Inventory)],
    ) -> Stored<()>;
    async fn put_inventory_rows(&mut self, rows: &[InventoryRow]) -> Stored<()>;
    async fn remove_inventories(&mut self, scope: InventoryScope, ids: &[PlayerId]) -> Stored<()>;
    /// Adds to the running totals of items that came from nowhere.
    async fn issue_items(&mut self, game: GameId, items: &[(ItemId, i64)]) -> Stored<()>;
}
