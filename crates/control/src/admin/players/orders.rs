//! Orders about a player. They travel as mail, so each takes effect once wherever the player is by then.

use hexshard_commit::MAILBOX_LETTERS;
use hexshard_protocol::api::Mail;
use hexshard_protocol::{
    Code, GameId, GameState, ItemId, PlayerId, Refusal, Unique, UniqueId, Uniques, WorldId, ZoneId,
};
use hexshard_world::{Block, BlockPos, Hex, Position, Terrain};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::seat;
use super::view::PlayerInfo;
use crate::blocks::editor;
use crate::context::Context;
use crate::context::current_game;
use crate::mail;
use crate::names;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::requests::operator::{AdminAction, Operator};
use crate::store::durable::{Counter, InventoryScope, Party, PlayerRow, ReadTx, Tx};
use crate::webhooks::{self, Event};
use crate::worlds::zone_info::ZoneInfo;
use crate::worlds::{self, catalogue};

const MAX_GRANT: u32 = 1_000_000;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Reason {
    /// Shown to the player, and kept in the admin log.
    reason: Option<String>,
}

/// In metres.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = TeleportTarget)]
pub(crate) struct Destination {
    world_id: WorldId,
    x: f64,
    /// By default on top of the highest block.
    y: Option<f64>,
    z: f64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Grant {
    /// The id of a solid block, or of one of the game's items.
    item: ItemId,
    count: u32,
    /// Gives each item this data as its own, in up to 1,024 bytes of JSON. The count is then at most 128.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data: Option<GameState>,
    /// The world whose game and bag are meant. By default those that the player is using.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    world_id: Option<WorldId>,
}

#[derive(Debug, Serialize)]
pub(crate) enum Order {
    Kick(Reason),
    Mute,
    Unmute,
    Ban(Reason),
    Unban(Reason),
    Teleport(Destination),
    Grant(Grant),
}

/// What an order does, apart from any change to the player's row.
struct Effect {
    action: &'static str,
    note: Option<String>,
    mail: Option<Mail>,
}

pub(crate) async fn give(
    cx: &Context,
    mut operator: Operator,
    id: PlayerId,
    order: Order,
) -> ServiceResult<PlayerInfo> {
    let seated = match &order {
        Order::Teleport(destination) => destination.reserve_seat(cx, id).await,
        _ => Ok(()),
    };
    let mut tx = cx.durable.write().await?;
    // A retry gets its first reply, even if the hex has filled since.
    if let Some(reply) = operator.retry.stored_reply(&mut *tx, &order).await? {
        return Ok(reply);
    }
    seated?;
    let mut player = tx.player(id).await?.ok_or_else(|| not_found("player", id))?;
    let scope = match order {
        Order::Grant(Grant { world_id: Some(world), .. }) => {
            let world = catalogue::stored(&mut *tx, world).await?;
            worlds::check_not_busy(&world).map(|()| (&world).into())?
        }
        Order::Grant(_) if let Some(world) = player.scope.world => {
            let is_gone = mail::is_archived(&mut *tx, ZoneId::Hex(world, Hex::default())).await?;
            require(!is_gone, format_args!("{}'s last world has been deleted: give world_id", player.name))?;
            player.scope
        }
        _ => player.scope,
    };
    let Effect { action, note, mail } = effect(cx, &mut *tx, &mut player, scope.game, order).await?;
    tx.update_players(std::slice::from_ref(&player)).await?;
    let told = player.holder.filter(|_| mail.is_some());
    if let Some(mail) = mail {
        post(&mut *tx, scope, id, mail).await?;
    }
    let detail = note.map_or_else(|| player.name.clone(), |note| format!("{}: {note}", player.name));
    let reply = PlayerInfo::of(&mut *tx, player).await?;
    operator.finish(tx, AdminAction { action, target: id.to_string(), detail }, &reply).await?;
    if let Some(holder) = told {
        cx.nudge(holder).await?;
    }
    Ok(reply)
}

async fn effect(
    cx: &Context,
    tx: &mut dyn Tx,
    player: &mut PlayerRow,
    game: GameId,
    order: Order,
) -> ServiceResult<Effect> {
    let online = player.holder.is_some();
    let kick = |note: &Option<String>, otherwise: &str| {
        online.then(|| Mail::Kick { reason: note.as_deref().unwrap_or(otherwise).to_owned() })
    };
    Ok(match order {
        Order::Kick(_) if !online => {
            return refuse(Code::PlayerOffline, format!("{} is not online", player.name));
        }
        Order::Kick(reason) => {
            let note = reason.checked()?;
            Effect { action: "kick", mail: kick(&note, "an operator removed you"), note }
        }
        Order::Mute | Order::Unmute => {
            let muted = matches!(order, Order::Mute);
            player.muted = muted;
            let mail = online.then_some(Mail::Mute { muted });
            Effect { action: if muted { "mute" } else { "unmute" }, note: None, mail }
        }
        Order::Ban(reason) => {
            let note = reason.checked()?;
            if !player.banned {
                let event = json!({"player_id": player.id, "name": player.name, "reason": note});
                webhooks::publish(tx, &[Event::platform("player.banned", event).naming(player.id)]).await?;
            }
            player.banned = true;
            Effect { action: "ban", mail: kick(&note, "you are banned"), note }
        }
        Order::Unban(reason) => {
            player.banned = false;
            Effect { action: "unban", note: reason.checked()?, mail: None }
        }
        Order::Teleport(destination) => {
            let (zone_id, position) = destination.resolve(cx, tx).await?;
            let BlockPos { x, y, z } = position.block();
            let note = Some(format!("to {x}, {y}, {z} in {zone_id}"));
            Effect { action: "teleport", note, mail: Some(Mail::Teleport { zone_id, position }) }
        }
        Order::Grant(Grant { item, count, data, .. }) => {
            let game = current_game::read(cx, tx, game).await?;
            let Some(name) = game.bundle.manifest.item_name(item).filter(|_| Block(item.0).is_solid()) else {
                return refuse(Code::UnknownBlock, format!("item {} is not one that players carry", item.0));
            };
            let most = if data.is_some() { Uniques::MAX as u32 } else { MAX_GRANT };
            require((1..=most).contains(&count), format!("count must be from 1 to {most}, not {count}"))?;
            let mut uniques = Uniques::default();
            if let Some(data) = data {
                Unique::check_data(&data)?;
                let ids = tx.take_numbers(Counter::Thing, count.into()).await?..;
                let unique = |id| Unique::new(UniqueId(id), item, game.bundle.manifest.version, data.clone());
                uniques = ids.take(count as usize).map(unique).collect();
            }
            tx.issue_items(game.id, &[(item, count.into())]).await?;
            let note = Some(format!("{count} {name}"));
            Effect { action: "grant", note, mail: Some(Mail::Grant { item, count, uniques }) }
        }
    })
}

async fn post(tx: &mut dyn Tx, scope: InventoryScope, player: PlayerId, mail: Mail) -> ServiceResult<()> {
    let to = Party::Player(player);
    // A full mailbox must not shield anyone from a kick or a mute.
    let may_wait = !matches!(mail, Mail::Kick { .. } | Mail::Mute { .. });
    if may_wait && tx.mail_counts(&[to]).await?.iter().any(|&(_, waiting)| waiting >= MAILBOX_LETTERS) {
        return refuse(Code::TooManyPending, format!("{to} has {MAILBOX_LETTERS} pieces of mail waiting"));
    }
    Ok(mail::post_all(tx, scope, vec![(to, mail)]).await?)
}

impl Reason {
    fn checked(self) -> ServiceResult<Option<String>> {
        let reason = self.reason.as_deref().map(names::reason).transpose()?;
        Ok(reason.filter(|text| !text.is_empty()))
    }
}

impl Destination {
    async fn reserve_seat(&self, cx: &Context, player: PlayerId) -> ServiceResult<()> {
        let (zone, _) = self.resolve(cx, &mut *cx.durable.snapshot().await?).await?;
        seat::reserve(cx, player, &ZoneInfo::find(cx, zone).await?).await
    }

    async fn resolve(&self, cx: &Context, tx: &mut dyn ReadTx) -> ServiceResult<(ZoneId, Position)> {
        let world =
            worlds::lookup(cx, tx, self.world_id).await?.ok_or_else(|| not_found("world", self.world_id))?;
        worlds::check_open(&world)?;
        let position = Position::from_metres(self.x, self.y.unwrap_or(0.0), self.z)
            .map_err(|error| Refusal::new(Code::BadRequest, error.to_string()))?;
        let (cell, heights) = (position.block(), Terrain::BUILD_HEIGHTS);
        // With no height given, the middle of the cell, so that the body is clear of the columns beside it.
        let position = if self.y.is_some() { position } else { cell.centre() };
        let hex = world.grid().hex_at(position);
        if !worlds::has_hex(&world, hex) {
            return refuse(
                Code::OutOfBounds,
                format!("{}, {} is beyond the world's last ring", self.x, self.z),
            );
        }
        if !(heights.start..=heights.end).contains(&cell.y) {
            return refuse(Code::OutOfBounds, format!("y must be from {} to {}", heights.start, heights.end));
        }
        let zone = ZoneId::Hex(world.id, hex);
        if self.y.is_some() {
            return Ok((zone, position));
        }
        let column: Vec<_> = heights.rev().map(|y| BlockPos { y, ..cell }).collect();
        let editor = editor::load(tx, &ZoneInfo::Hex(world, hex), &column, cx.limits()).await?;
        let floor = column.iter().find(|&&cell| editor.get(cell).is_solid()).map_or(0, |cell| cell.y + 1);
        Ok((zone, Position { y: i64::from(floor) * 1000, ..position }))
    }
}
