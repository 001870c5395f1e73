//! A zone is bought, changes hands, and is archived.

use hexshard_protocol::api::{
    Credits, Hosting, NewZone, PlaySettings, Tier, World, Zone, ZoneEdit, ZoneTransfer, ZoneTransferred,
};
use hexshard_protocol::{Code, GameId, OwnedZoneId, PlayerId};
use hexshard_world::BlockPos;
use serde_json::json;

use super::directory;
use super::edit;
use super::records;
use super::request::Request;
use crate::access::{self, Actor};
use crate::context::Context;
use crate::game_revision::GameRevision;
use crate::ledger;
use crate::mail::notices;
use crate::refusals::{ServiceResult, not_found, refuse, require};
use crate::requests::retry::Retry;
use crate::store::durable::assets::ClaimRow;
use crate::store::durable::{Counter, OwnedZoneRow, RelationRow, Span, Tx, Visibility};
use crate::system::clock::Time;
use crate::system::random;
use crate::webhooks::{self, Event};
use crate::worlds::catalogue;
use crate::worlds::games::{self, GameChoice};

const DEFAULT_MAX_PLAYERS: u32 = 100;

pub(crate) async fn buy(
    cx: &Context,
    buyer: PlayerId,
    mut retry: Retry,
    new: NewZone,
) -> ServiceResult<Zone> {
    edit::check_visibility(new.visibility)?;
    let game = GameChoice::of(new.game.clone()).find(cx).await?;
    let tiers = games::tiers(cx, &game);
    let Some(tier) = tiers.iter().find(|tier| tier.name == new.size_tier) else {
        let names: Vec<_> = tiers.iter().map(|tier| tier.name.as_str()).collect();
        return refuse(Code::BadRequest, format!("size_tier must be one of: {}", names.join(", ")));
    };
    let coord @ [x, y] = directory::check_coord([new.coord_x, new.coord_y])?;
    let (mut tx, now) = (cx.durable.write().await?, Time::now());
    if let Some(reply) = retry.stored_reply(&mut *tx, &new).await? {
        return Ok(reply);
    }
    Actor::Player(buyer).check_account(&mut *tx).await?;
    check_on_sale(&mut *tx, &game, buyer).await?;
    let id = OwnedZoneId(tx.take_numbers(Counter::OwnedZone, 1).await?);
    let mut zone = unnamed(id, buyer, game.id, tier, coord, now);
    let NewZone { name, description, visibility, everyone_builds, max_players, hosting, settings, .. } = new;
    let (name, textures) = (Some(name), None);
    let details =
        ZoneEdit { name, description, visibility, everyone_builds, max_players, hosting, settings, textures };
    edit::check_hosting(cx, Actor::Player(buyer), &zone, hosting)?;
    edit::apply(details, &mut zone, cx.limits())?;
    if tx.is_occupied(coord).await? {
        return refuse(Code::Occupied, format!("there is already a zone at {x},{y}"));
    }
    ledger::purchase(&mut *tx, buyer, id, Credits(tier.price.into()), now).await?;
    tx.put_owned_zone(&zone).await?;
    let event = json!({"zone_id": id, "name": zone.name, "player_id": buyer, "size_tier": tier.name, "price": tier.price});
    webhooks::publish(&mut *tx, &[Event::platform("zone.purchased", event)]).await?;
    let reply = directory::describe(cx, &mut *tx, zone, Actor::Player(buyer)).await?;
    retry.remember(&mut *tx, &reply).await?;
    tx.commit().await?;
    Ok(reply)
}

/// A zone runs its game's scripts, which can pay credits. So a game that players have no other way into sells none,
/// unless it lists tiers of its own.
async fn check_on_sale(tx: &mut dyn Tx, game: &GameRevision, buyer: PlayerId) -> ServiceResult<()> {
    if !game.bundle.tiers.is_empty()
        || tx.player(buyer).await?.is_some_and(|buyer| buyer.scope.game == game.id)
    {
        return Ok(());
    }
    let is_way_in =
        |world: &World| world.game_id == game.id && catalogue::is_joinable(world) && !world.portals_only;
    if tx.worlds(Span::ALL).await?.0.iter().any(is_way_in) {
        return Ok(());
    }
    refuse(Code::Forbidden, format!("zones of {} are sold only to those who are playing it", game.title()))
}

fn unnamed(
    id: OwnedZoneId,
    owner: PlayerId,
    game: GameId,
    tier: &Tier,
    coord: [i32; 2],
    now: Time,
) -> OwnedZoneRow {
    let [x, _, z] = tier.size.map(|side| (side / 2) as i32);
    OwnedZoneRow {
        id,
        owner,
        name: String::new(),
        description: String::new(),
        search_key: String::new(),
        tier: tier.name.clone(),
        size: tier.size,
        block_limit: tier.block_limit,
        coord,
        visibility: Visibility::default(),
        everyone_builds: false,
        max_players: DEFAULT_MAX_PLAYERS,
        hosting: Hosting::default(),
        settings: PlaySettings { pvp: false, flight: true, spawn: BlockPos::new(x, 0, z) },
        textures: Default::default(),
        created_at: now,
        archived_at: None,
        terms_version: 1,
        visits: 0,
        game,
    }
}

/// The old owner keeps nothing. Members, roles and leases stay.
pub(crate) async fn transfer(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    to: ZoneTransfer,
) -> ServiceResult<ZoneTransferred> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &to).await? {
        return Ok(reply);
    }
    let (zone, access) = access::see(&mut *tx, request.actor, id).await?;
    access.require_owner()?;
    let heir = tx.player(to.player_id).await?.ok_or_else(|| not_found("player", to.player_id))?;
    require(heir.id != zone.owner, format_args!("{} owns the zone already", heir.name))?;
    let text = if notices::is_welcome(&mut *tx, request.actor.player(), heir.id).await? {
        format!("The zone {} is now yours.", zone.name)
    } else {
        "A zone is now yours.".into()
    };
    let holders = notices::post(&mut *tx, notices::Subject::Social, vec![(heir.id, text)]).await?;
    tx.put_owned_zone(&OwnedZoneRow { owner: heir.id, ..zone }).await?;
    tx.put_relation(id, &RelationRow::none(heir.id)).await?;
    let reply = ZoneTransferred { id, owner_id: heir.id };
    let reply = request.finish(cx, tx, id, ("transfer_zone", heir.name), reply).await?;
    notices::nudge(cx, holders).await;
    Ok(reply)
}

/// Frees the coordinate, expels everyone, and deletes the assets and the records. The blocks stay, and no credits
/// are refunded.
pub(crate) async fn archive(cx: &Context, mut request: Request, id: OwnedZoneId) -> ServiceResult<()> {
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &"archive").await? {
        return Ok(reply);
    }
    let (mut zone, access) = access::see(&mut *tx, request.actor, id).await?;
    access.require_owner()?;
    if let Some(leased) = tx.sub_zone_terms(id).await?.iter().find(|it| it.outline.is_leased) {
        let message =
            format!("sub-zone {} has a running lease: stop its renewal and let it end", leased.outline.id);
        return refuse(Code::Leased, message);
    }
    zone.archived_at = Some(Time::now());
    zone.textures.clear();
    drop_assets(&mut *tx, id).await?;
    tx.put_owned_zone(&zone).await?;
    let holders = records::remove_all(&mut *tx, &zone).await?;
    request.finish(cx, tx, id, ("archive_zone", zone.name), ()).await?;
    for server in holders {
        cx.nudge(server).await?;
    }
    Ok(())
}

/// Each asset leaves an expired claim, so the sweep removes whatever content no other zone holds.
async fn drop_assets(tx: &mut dyn Tx, zone: OwnedZoneId) -> ServiceResult<()> {
    for asset in tx.zone_assets(zone, Span::ALL).await? {
        tx.remove_asset(zone, &asset.id).await?;
        tx.add_claim(&ClaimRow { asset: asset.id, token: random::token() }, Time::now()).await?;
    }
    Ok(())
}
