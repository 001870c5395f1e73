//! What players carry.

use async_trait::async_trait;
use hexshard_protocol::{GameId, Inventory, ItemId, PlayerId, WorldId};

use super::columns::Columns;
use super::statement::{int, query, set};
use super::tx::SqlTx;
use crate::store::Stored;
use crate::store::durable::{Inventories, InventoriesMut, InventoryRow, InventoryScope};

macro_rules! select_rows {
    ($rest:literal) => {
        concat!("SELECT player_id, scope, inventory, last_world, parked_state FROM inventories ", $rest)
    };
}

fn inventory_row(row: Columns) -> Stored<InventoryRow> {
    Ok(InventoryRow {
        player: PlayerId(row.get(0)?),
        scope: row.parse(1)?,
        inventory: row.json(2)?,
        last_world: row.get::<Option<u64>>(3)?.map(WorldId),
        parked_state: row.get::<Option<&str>>(4)?.map(|_| row.json(4)).transpose()?,
    })
}

#[async_trait]
impl Inventories for SqlTx {
    async fn inventories(
        &mut self,
        scope: InventoryScope,
        ids: &[PlayerId],
    ) -> Stored<Vec<(PlayerId, Inventory)>> {
        let sql = "SELECT player_id, inventory FROM each(?, INTEGER, TEXT) AS wanted CROSS JOIN inventories
            WHERE (player_id, scope) = (c0, c1)";
        let keys = ids.iter().map(|id| (id.0, scope.to_string())).collect();
        self.all_of(sql, keys, |row| Ok((PlayerId(row.get(0)?), row.json(1)?))).await
    }

    async fn inventory_rows(&mut self, ids: &[PlayerId]) -> Stored<Vec<InventoryRow>> {
        let sql = select_rows!("WHERE player_id IN each(?, INTEGER) ORDER BY player_id, scope");
        self.all_of(sql, ids.iter().map(|id| id.0).collect(), inventory_row).await
    }

    async fn inventory_row(&mut self, scope: InventoryScope, id: PlayerId) -> Stored<Option<InventoryRow>> {
        let select = query(select_rows!("WHERE player_id = ? AND scope = ?"));
        self.first(select.bind(int(id.0)).bind(scope.to_string()), inventory_row).await
    }

    async fn inventory_rows_after(
        &mut self,
        scope: InventoryScope,
        after: PlayerId,
        limit: u64,
    ) -> Stored<Vec<InventoryRow>> {
        let page = query(select_rows!("WHERE scope = ? AND player_id > ? ORDER BY player_id LIMIT ?"));
        self.all(page.bind(scope.to_string()).bind(int(after.0)).bind(int(limit)), inventory_row).await
    }

    async fn items_issued(&mut self) -> Stored<Vec<(GameId, ItemId, i64)>> {
        let sql = "SELECT game_id, item, count FROM items_issued ORDER BY game_id, item";
        self.all(query(sql), |row| Ok((GameId(row.get(0)?), ItemId(row.get(1)?), row.get(2)?))).await
    }

    async fn issued_of(&mut self, game: GameId, items: &[ItemId]) -> Stored<Vec<(ItemId, i64)>> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT item, count FROM items_issued WHERE game_id = ? AND item IN each(?, INTEGER)";
        let select = query(sql).bind(int(game.0)).bind(set(items)?);
        self.all(select, |row| Ok((ItemId(row.get(0)?), row.get(1)?))).await
    }
}

#[async_trait]
impl InventoriesMut for SqlTx {
    async fn put_inventories(
        &mut self,
        scope: InventoryScope,
        inventories: &[(PlayerId, Inventory)],
    ) -> Stored<()> {
        let sql = "INSERT INTO inventories (player_id, scope, inventory)
            SELECT * FROM each(?, INTEGER, TEXT, TEXT) AS given WHERE true
            ON CONFLICT (player_id, scope) DO UPDATE SET inventory = excluded.inventory";
        let scope = scope.to_string();
        let rows = inventories.iter().map(|(id, bag)| Ok((id.0, &scope, serde_json::to_string(bag)?)));
        self.run_each(sql, rows.collect::<Stored<_>>()?).await
    }

    async fn put_inventory_rows(&mut self, rows: &[InventoryRow]) -> Stored<()> {
        let sql = "INSERT INTO inventories (player_id, scope, inventory, last_world, parked_state)
            SELECT * FROM each(?, INTEGER, TEXT, TEXT, INTEGER, TEXT) AS given WHERE true
            ON CONFLICT (player_id, scope) DO UPDATE SET inventory = excluded.inventory,
                last_world = excluded.last_world, parked_state = excluded.parked_state";
        let rows = rows.iter().map(|row| {
            let bag = serde_json::to_string(&row.inventory)?;
            let state = row.parked_state.as_ref().map(serde_json::to_string).transpose()?;
            Ok((row.player.0, row.scope.to_string(), bag, row.last_world.map(|world| world.0), state))
        });
        self.run_each(sql, rows.collect::<Stored<_>>()?).await
    }

    async fn remove_inventories(&mut self, scope: InventoryScope, ids: &[PlayerId]) -> Stored<()> {
        let remove = query("DELETE FROM inventories WHERE scope = ? AND player_id IN each(?, INTEGER)");
        self.run(remove.bind(scope.to_string()).bind(set(ids.iter().map(|id| id.0))?)).await.map(drop)
    }

    async fn issue_items(&mut self, game: GameId, items: &[(ItemId, i64)]) -> Stored<()> {
        let sql = "INSERT INTO items_issued (game_id, item, count)
            SELECT game, item, sum(count) FROM each(?, game INTEGER, item INTEGER, count INTEGER) AS given
            GROUP BY game, item
            ON CONFLICT (game_id, item) DO UPDATE SET count = items_issued.count + excluded.count";
        self.run_each(sql, items.iter().map(|&(item, count)| (game.0, item, count)).collect()).await
    }
}
