//! Players, as operators see them.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use hexshard_protocol::api::Pagination;
use hexshard_protocol::{GameId, Inventory, PlayerId, PlayerState, ServerId, ZoneId};
use hexshard_world::Position;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::context::Context;
use crate::inventories::{self, ScopedInventory};
use crate::names;
use crate::refusals::{ServiceResult, not_found};
use crate::requests::paging::Page;
use crate::store::durable::{PlayerFilter, PlayerRow, ReadTx};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct PlayerSearch {
    /// Part of a name, or an id.
    search: Option<String>,
    online: Option<bool>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct PlayerList {
    /// Newest first.
    players: Vec<PlayerInfo>,
    pagination: Pagination,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct PlayerInfo {
    player_id: PlayerId,
    name: String,
    guest: bool,
    online: bool,
    #[schema(required)]
    server_id: Option<ServerId>,
    /// Where they are or left. Null until their first visit.
    #[schema(required)]
    zone_id: Option<ZoneId>,
    /// Millimetres in the world or the owned zone, as last saved.
    #[schema(required, value_type = Option<[i64; 3]>)]
    position: Option<Position>,
    #[schema(required)]
    health: Option<u16>,
    muted: bool,
    banned: bool,
    created_at: DateTime<Utc>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct PlayerDetail {
    #[serde(flatten)]
    player: PlayerInfo,
    /// The one in use.
    inventory: Inventory,
    /// The game of `inventory`.
    game_id: GameId,
    inventories: Vec<ScopedInventory>,
}

impl PlayerInfo {
    fn new(player: PlayerRow, state: Option<&PlayerState>) -> Self {
        Self {
            player_id: player.id,
            name: player.name,
            guest: player.guest,
            online: player.holder.is_some(),
            server_id: player.holder,
            zone_id: player.zone,
            position: state.map(|state| state.body.position),
            health: state.map(|state| state.health),
            muted: player.muted,
            banned: player.banned,
            created_at: player.created_at.into(),
        }
    }

    pub(super) async fn of(tx: &mut dyn ReadTx, player: PlayerRow) -> ServiceResult<Self> {
        let state = tx.states(&[player.id]).await?.pop().map(|(_, state)| state);
        Ok(Self::new(player, state.as_ref()))
    }
}

pub(crate) async fn list(cx: &Context, query: PlayerSearch, page: Page) -> ServiceResult<PlayerList> {
    let search = query.search.map(|text| (text.trim().parse().ok(), names::key(&text)));
    let mut tx = cx.durable.snapshot().await?;
    let (rows, total) = tx.find_players(&PlayerFilter { search, online: query.online }, page.span()).await?;
    let ids: Vec<_> = rows.iter().map(|player| player.id).collect();
    let states: HashMap<_, _> = tx.states(&ids).await?.into_iter().collect();
    let players = rows.into_iter().zip(ids).map(|(row, id)| PlayerInfo::new(row, states.get(&id))).collect();
    Ok(PlayerList { players, pagination: page.of(total) })
}

pub(crate) async fn detail(cx: &Context, id: PlayerId) -> ServiceResult<PlayerDetail> {
    let mut tx = cx.durable.snapshot().await?;
    let player = tx.player(id).await?.ok_or_else(|| not_found("player", id))?;
    let (inventory, inventories) = inventories::describe(tx.inventory_rows(&[id]).await?, &player);
    let game_id = player.scope.game;
    Ok(PlayerDetail { player: PlayerInfo::of(&mut *tx, player).await?, inventory, game_id, inventories })
}
