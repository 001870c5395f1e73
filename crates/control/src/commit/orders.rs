//! What a commit has asked control to do beyond its zone: portals and resets.

use hexshard_commit::Order;
use hexshard_protocol::api::{Hosting, Mail, Portal, PortalRequest, PortalTarget};
use hexshard_protocol::{Code, PlayerId, ZoneId};

use crate::context::Context;
use crate::refusals::{ServiceResult, not_found, refuse};
use crate::store::durable::{InventoryScope, Party, ReadTx, Tx};
use crate::worlds::zone_info::ZoneInfo;
use crate::worlds::{self, catalogue};
use crate::{access, mail, world_jobs};

/// Says whether it has posted mail to the players of the committing zone.
pub(super) async fn carry_out(
    cx: &Context,
    tx: &mut dyn Tx,
    zone: ZoneId,
    scope: InventoryScope,
    orders: Vec<Order>,
) -> ServiceResult<bool> {
    let mut letters = Vec::new();
    for order in orders {
        match order {
            Order::ResetWorld { world, parts } => world_jobs::ask_for_reset(tx, world, parts).await?,
            Order::OpenPortal { player_id, portal } => {
                let found = destination(cx, tx, player_id, zone, &portal).await;
                let PortalRequest { position, note, .. } = portal;
                let mail = match found {
                    Ok(zone_id) => Mail::Portal(Portal { zone_id, position, note }.into()),
                    Err(refusal) if is_of_the_store(refusal.code) => return Err(refusal),
                    Err(refusal) => Mail::Ruling(Portal::failure(refusal, note).into()),
                };
                letters.push((Party::Player(player_id), mail));
            }
        }
    }
    let has_posted = !letters.is_empty();
    mail::post_all(tx, scope, letters).await?;
    Ok(has_posted)
}

/// Such a failure is the whole commit's, which is then sent again.
fn is_of_the_store(code: Code) -> bool {
    code == Code::Conflict || code.http_status() >= 500 && code != Code::NoServer
}

/// The zone that a portal leads to, if the player may go there.
async fn destination(
    cx: &Context,
    tx: &mut dyn ReadTx,
    player: PlayerId,
    from: ZoneId,
    portal: &PortalRequest,
) -> ServiceResult<ZoneId> {
    let zone_info = match &portal.to {
        PortalTarget::World(name) => {
            let world = catalogue::named(cx, tx, name).await?;
            worlds::check_open(&world)?;
            let hex = match portal.position {
                Some(position) => world.grid().hex_at(position),
                None => {
                    let row = tx.player(player).await?.ok_or_else(|| not_found("player", player))?;
                    access::hex_in(tx, &row, world.id).await?.unwrap_or_else(|| world.spawn_hex())
                }
            };
            let beyond = format!("that place is beyond the last ring of {}", world.name);
            ZoneInfo::hex(world, hex).map_or_else(|| refuse(Code::OutOfBounds, beyond), Ok)?
        }
        &PortalTarget::Zone(id) => {
            let zone = tx.owned_zone(id).await?.filter(|zone| zone.archived_at.is_none());
            let zone = zone.ok_or_else(|| not_found("zone", id))?;
            if portal.position.is_some_and(|position| !zone.bounds().contains(position.block())) {
                return refuse(Code::OutOfBounds, format!("that place is outside zone {id}"));
            }
            zone.into()
        }
    };
    let to = zone_info.id();
    access::admit(tx, &zone_info, player).await?;
    if zone_info.hosting() != Hosting::Nodes {
        return refuse(
            Code::Forbidden,
            format!("zone {to} runs on outside servers, which no portal reaches"),
        );
    }
    if portal.position.is_none() && (to == from || to.world().is_some() && to.world() == from.world()) {
        return refuse(Code::BadRequest, "the player is there already");
    }
    Ok(to)
}
