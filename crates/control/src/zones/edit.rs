//! Changing a zone's name, visibility and settings.

use std::collections::BTreeMap;

use hexshard_protocol::api::{Hosting, SettingsEdit, Visibility, Zone, ZoneEdit};
use hexshard_protocol::{Code, OwnedZoneId};
use hexshard_world::{Block, BlockPos};

use super::directory;
use super::request::Request;
use crate::access::permissions::Permission;
use crate::access::{self, Actor};
use crate::context::{Context, current_game};
use crate::names;
use crate::refusals::{ServiceResult, refuse, require};
use crate::settings::Limits;
use crate::store::durable::{OwnedZoneRow, ReadTx};
use crate::worlds::MAX_PLAYERS;

const DESCRIPTION_CHARS: usize = 1000;
const MAX_TEXTURES: usize = 256;

pub(crate) async fn edit(
    cx: &Context,
    mut request: Request,
    id: OwnedZoneId,
    edit: ZoneEdit,
) -> ServiceResult<Zone> {
    check_visibility(edit.visibility)?;
    let mut tx = cx.durable.write().await?;
    if let Some(reply) = request.retry.stored_reply(&mut *tx, &edit).await? {
        return Ok(reply);
    }
    let (mut zone, access) = access::permit(&mut *tx, request.actor, id, Permission::EditZone).await?;
    if edit.everyone_builds.is_some_and(|wanted| wanted != zone.everyone_builds) {
        access.require(Permission::Build)?;
    }
    if let Some(textures) = &edit.textures {
        check_textures(cx, &mut *tx, &zone, textures).await?;
    }
    check_hosting(cx, request.actor, &zone, edit.hosting)?;
    apply(edit, &mut zone, cx.limits())?;
    tx.put_owned_zone(&zone).await?;
    let name = zone.name.clone();
    let reply = directory::describe(cx, &mut *tx, zone, request.actor).await?;
    request.finish(cx, tx, id, ("edit_zone", name), reply).await
}

pub(super) fn check_visibility(wanted: Option<Visibility>) -> ServiceResult<()> {
    require(wanted != Some(Visibility::Unknown), "visibility is public, friends_only, invite_only or private")
}

/// Outside servers are the operator's to pay for.
pub(super) fn check_hosting(
    cx: &Context,
    actor: Actor,
    zone: &OwnedZoneRow,
    wanted: Option<Hosting>,
) -> ServiceResult<()> {
    let goes_outside = wanted == Some(Hosting::External) && zone.hosting != Hosting::External;
    if goes_outside && !cx.settings.players_choose_hosting && actor != Actor::Admin {
        return refuse(Code::Forbidden, "only the operator can make a zone's hosting external");
    }
    Ok(())
}

async fn check_textures(
    cx: &Context,
    tx: &mut dyn ReadTx,
    zone: &OwnedZoneRow,
    textures: &BTreeMap<u16, String>,
) -> ServiceResult<()> {
    require(textures.len() <= MAX_TEXTURES, format_args!("a zone has at most {MAX_TEXTURES} textures"))?;
    let game = current_game::read(cx, tx, zone.game).await?;
    for (&block, asset) in textures {
        // One that the game has dropped may still have a texture from before, which must not bar other changes.
        if Block(block).colour().is_none() && !game.blocks_ever().contains(&Block(block)) {
            return refuse(Code::UnknownBlock, format!("there is no block {block} to give a texture"));
        }
        super::textures::check(tx, zone.id, block, asset).await?;
    }
    Ok(())
}

pub(super) fn apply(edit: ZoneEdit, zone: &mut OwnedZoneRow, limits: &Limits) -> ServiceResult<()> {
    if let Some(name) = edit.name {
        zone.name = names::check(&name, 2..=limits.zone_name_chars)?;
    }
    if let Some(description) = edit.description {
        zone.description = names::prose("a description", &description, DESCRIPTION_CHARS)?;
    }
    zone.search_key = format!("{}\n{}", names::key(&zone.name), names::key(&zone.description));
    zone.visibility = edit.visibility.unwrap_or(zone.visibility);
    zone.everyone_builds = edit.everyone_builds.unwrap_or(zone.everyone_builds);
    zone.hosting = edit.hosting.unwrap_or(zone.hosting);
    zone.max_players = edit.max_players.unwrap_or(zone.max_players);
    require(
        (1..=MAX_PLAYERS).contains(&zone.max_players),
        format_args!("max_players must be from 1 to {MAX_PLAYERS}, not {}", zone.max_players),
    )?;
    if let Some(textures) = edit.textures {
        zone.textures = textures;
    }
    let SettingsEdit { pvp, flight, spawn } = edit.settings.unwrap_or_default();
    zone.settings.pvp = pvp.unwrap_or(zone.settings.pvp);
    zone.settings.flight = flight.unwrap_or(zone.settings.flight);
    zone.settings.spawn = spawn.unwrap_or(zone.settings.spawn);
    if !zone.bounds().contains(zone.settings.spawn) {
        let BlockPos { x, y, z } = zone.bounds().max;
        return refuse(Code::OutOfBounds, format!("the spawn must be a cell from 0,0,0 to {x},{y},{z}"));
    }
    Ok(())
}
