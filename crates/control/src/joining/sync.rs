//! What a server is told of its players, and catching up on all that has changed since it last asked.

use std::collections::{HashMap, HashSet};

use hexshard_protocol::api::{HeldPlayer, Letter, Redeemed, SyncRequest, Synced};
use hexshard_protocol::{Epoch, PlayerId};

use crate::access;
use crate::access::access_list::AccessList;
use crate::blocks::log;
use crate::chat::lines;
use crate::context::Context;
use crate::game::{changes, state};
use crate::refusals::{ServiceResult, internal};
use crate::registry::servers;
use crate::store::durable::{Party, PlayerRow, ReadTx};
use crate::worlds::avatars;
use crate::worlds::zone_info::ZoneInfo;

pub(crate) async fn sync(cx: &Context, request: SyncRequest) -> ServiceResult<Synced> {
    let mut tx = cx.durable.snapshot().await?;
    let server = servers::alive(&mut *tx, request.server_id).await?;
    let held = tx.held_by(server.id).await?;
    let zone_info = ZoneInfo::served(cx, &mut *tx, server.zone).await?;
    let players: Vec<_> = held.iter().map(|&(player, _)| player).collect();
    let terms = match zone_info.as_owned().filter(|zone| zone.terms_version > request.terms_after) {
        Some(zone) => Some(AccessList::load(&mut *tx, zone, &players).await?.terms(zone)),
        None => None,
    };
    let chat = match request.chat_after {
        Some(after) => Some(lines::page(&mut *tx, server.zone, &players, after).await?),
        None => None,
    };
    let believed: HashSet<Epoch> = request.held.iter().copied().collect();
    let actual: HashSet<Epoch> = held.iter().map(|&(_, epoch)| epoch).collect();
    let (known, new): (Vec<_>, Vec<_>) = held.into_iter().partition(|(_, epoch)| believed.contains(epoch));
    let new = tx.players(&new.into_iter().map(|(player, _)| player).collect::<Vec<_>>()).await?;
    let known = known.into_iter().map(|(player, _)| Party::Player(player));
    let recipients: Vec<_> = known.chain([Party::Zone(server.zone)]).collect();
    let zone = tx.zone(server.zone).await?;
    let world = match server.zone.world().zip(request.world_after) {
        Some((world, after)) => state::world_values_after(&mut *tx, world, after).await?,
        None => Vec::new(),
    };
    let records = changes::since(&mut *tx, server.zone, server.id, request.records_after).await?;
    let instances = if records.is_some() { tx.zone_servers(server.zone).await? } else { Vec::new() };
    Ok(Synced {
        arrived: describe(&mut *tx, &zone_info, new).await?,
        lost: request.held.into_iter().filter(|epoch| !actual.contains(epoch)).collect(),
        mail: tx
            .mail_in(zone_info.inventory_scope(), &recipients)
            .await?
            .into_iter()
            .map(Letter::from)
            .collect(),
        log: log::page(&mut *tx, zone, request.log_after).await?,
        terms,
        world,
        records,
        instances: instances.iter().map(|instance| instance.id).collect(),
        chat,
    })
}

pub(super) async fn describe_one(
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    player: PlayerRow,
) -> ServiceResult<Redeemed> {
    let player = describe(tx, zone_info, vec![player]).await?.pop();
    let player = player.ok_or_else(|| internal("a player went undescribed"))?;
    Ok(Redeemed { arrival: avatars::arrival(zone_info, player.state.as_ref()), player })
}

async fn describe(
    tx: &mut dyn ReadTx,
    zone_info: &ZoneInfo,
    players: Vec<PlayerRow>,
) -> ServiceResult<Vec<HeldPlayer>> {
    let ids: Vec<PlayerId> = players.iter().map(|player| player.id).collect();
    let mut terms = HashMap::new();
    if let Some(zone) = zone_info.as_owned().filter(|_| !ids.is_empty()) {
        let access_list = AccessList::load(tx, zone, &ids).await?;
        terms.extend(ids.iter().map(|&id| (id, access_list.terms_for(zone, id))));
    }
    let mut states: HashMap<_, _> = tx.states(&ids).await?.into_iter().collect();
    let scope = zone_info.inventory_scope();
    let mut bags: HashMap<_, _> = tx.inventories(scope, &ids).await?.into_iter().collect();
    let chat_head = if ids.is_empty() { 0 } else { lines::head(tx).await? };
    let mut blocks = HashMap::<PlayerId, Vec<PlayerId>>::new();
    for (player, blocked) in tx.blocked_by(&ids).await? {
        blocks.entry(player).or_default().push(blocked);
    }
    let mut mail = HashMap::<Party, Vec<Letter>>::new();
    for letter in tx.mail_in(scope, &ids.into_iter().map(Party::Player).collect::<Vec<_>>()).await? {
        mail.entry(letter.to).or_default().push(letter.into());
    }
    let described = players.into_iter().map(|player| {
        let terms = terms.remove(&player.id);
        let own_terms = terms.as_ref().and_then(|terms| terms.players.first());
        HeldPlayer {
            player_id: player.id,
            epoch: player.epoch,
            name: player.name,
            rights: own_terms.map_or(access::HEX_RIGHTS, |own| own.rights),
            muted: player.muted,
            state: states.remove(&player.id),
            inventory: bags.remove(&player.id).unwrap_or_default(),
            mail: mail.remove(&Party::Player(player.id)).unwrap_or_default(),
            terms,
            chat_head,
            blocked: blocks.remove(&player.id).unwrap_or_default(),
        }
    });
    Ok(described.collect())
}
