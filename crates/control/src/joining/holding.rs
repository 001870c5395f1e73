//! Which server holds a player: redeeming a visit token, and catching up on what changed since.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use hexshard_protocol::api::{
    ControlEvent, HeldPlayer, Letter, Mail, Redeemed, Redemption, SyncRequest, Synced,
};
use hexshard_protocol::{Code, Epoch, PlayerId, VisitClaims, ZoneId};
use tokio::time::{Instant, sleep};

use super::departure::{self, Step};
use super::{journey, portals};
use crate::access;
use crate::access::access_list::AccessList;
use crate::auth::tokens;
use crate::auth::tokens::SignedVisit;
use crate::blocks::log;
use crate::chat::lines;
use crate::context::Context;
use crate::context::write_lock;
use crate::game::{changes, state};
use crate::inventories;
use crate::refusals::{ServiceResult, banned, internal, refuse, require};
use crate::registry::{servers, starts};
use crate::requests::retry::MAX_KEY_BYTES;
use crate::store::durable::{Counter, MailRow, Party, PlayerRow, ReadTx, ServerPhase, ServerRow, Tx};
use crate::store::live::Moves;
use crate::system::clock::Time;
use crate::worlds::avatars;
use crate::worlds::zone_info::ZoneInfo;

/// How long a redeem waits for the player's last zone. Well under a server's timeout, and the server then retries.
const DEPARTURE_WAIT: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(40);

/// A compare-and-swap on the player's last ticket, so a token works once whatever the live store forgets.
pub(crate) async fn redeem(cx: &Context, request: Redemption) -> ServiceResult<Redeemed> {
    require(request.attempt.len() <= MAX_KEY_BYTES, format!("attempt has at most {MAX_KEY_BYTES} bytes"))?;
    let visit = cx.visit_tokens.read(&*cx.durable, &request.visit_token).await;
    let deadline = Instant::now() + DEPARTURE_WAIT;
    loop {
        let redeemed =
            write_lock::optimistically(cx, |tx| redeem_in(cx, tx, request.clone(), visit.clone())).await?;
        match redeemed {
            Some(redeemed) => return Ok(redeemed),
            None if Instant::now() < deadline && !cx.stopping.is_cancelled() => sleep(LOOK_AGAIN).await,
            None => {
                return refuse(
                    Code::Unavailable,
                    "the player's last zone has not let them go yet: try again",
                );
            }
        }
    }
}

/// Nothing while the player's last zone is being asked.
async fn redeem_in(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    request: Redemption,
    visit: ServiceResult<SignedVisit>,
) -> ServiceResult<Option<Redeemed>> {
    let mut server = servers::alive(&mut *tx, request.server_id).await?;
    let SignedVisit { claims, login } = visit?;
    check_audience(&claims, &server)?;
    let ticket = tokens::ticket(&claims)?;
    let Some(mut player) = tx.player(claims.sub).await? else {
        return refuse(Code::TokenInvalid, "the token's player no longer exists");
    };
    let zone_info = ZoneInfo::served(cx, &mut *tx, server.zone).await?;
    let held = player.holder == Some(server.id);
    if held && ticket == player.ticket && request.attempt == player.attempt {
        return describe_one(&mut *tx, &zone_info, player).await.map(Some);
    }
    check_fresh(&claims, ticket, &player)?;
    if login.is_some_and(|login| login.session < player.session) {
        return refuse(Code::TokenSuperseded, "the login that asked for the token has ended: join again");
    }
    access::admit(&mut *tx, &zone_info, player.id).await?;
    let waiting = tx.mail_for(&[Party::Player(player.id)]).await?;
    let pass = portals::pass_in(&waiting);
    let is_by_portal = pass.is_some_and(|(_, portal)| portal.leads_to(server.zone));
    if let ZoneInfo::Hex(world, _) = &zone_info
        && !is_by_portal
    {
        access::check_way_in(&mut *tx, &player, world).await?;
    }
    let has_strayed = !held && !is_by_portal && has_strayed(&mut *tx, &zone_info, &player).await?;
    // A kick lapses with a new login, but not with a handoff, whose tokens also lead to either side of its border.
    let is_crossing = (has_strayed || !waiting.is_empty())
        && journey::latest(&mut *tx, player.id).await?.is_some_and(|journey| journey.number == ticket);
    if has_strayed && !is_crossing {
        return refuse(
            Code::Moved,
            "the player has moved to another hex since this token was issued: join again",
        );
    }
    let mut previous = None;
    if !held {
        check_room(cx, &server, player.id).await?;
        let step = departure::next_step(cx, &mut *tx, &player, &waiting, (server.zone, ticket)).await?;
        if !matches!(step, Step::None) {
            return begin_departure(cx, tx, step, player, &waiting, (server.zone, ticket))
                .await
                .map(|()| None);
        }
        previous = take_over(cx, &mut *tx, &mut server, &mut player, &waiting).await?;
    }
    if let Some(zone) = zone_info.as_owned().filter(|_| player.zone != Some(server.zone)) {
        tx.count_visit(zone.id).await?;
    }
    access::change_world(&mut *tx, &player, server.zone).await?;
    if let Some(pass) = pass.filter(|_| is_by_portal) {
        portals::arrive(&mut *tx, player.id, pass, server.zone).await?;
    }
    (player.ticket, player.attempt, player.zone) = (ticket, request.attempt, Some(server.zone));
    if let Some(login) = login {
        player.playing_login = login.id.map(String::from);
    }
    tx.update_players(std::slice::from_ref(&player)).await?;
    // A new holder learns of a mute and a block list from the player's description.
    let is_void = |mail: &Mail| match mail {
        Mail::Kick { .. } => !is_crossing,
        Mail::Mute { .. } | Mail::Blocks { .. } => !held,
        other => departure::is_question_or_answer(other),
    };
    let void: Vec<_> =
        waiting.iter().filter(|letter| is_void(&letter.mail)).map(|letter| letter.id).collect();
    tx.remove_mail(&void).await?;
    let redeemed = describe_one(&mut *tx, &zone_info, player).await?;
    tx.commit().await?;

    let (moved, now) = (vec![redeemed.player.player_id], Time::now());
    cx.live.put_server(&server, &Moves { arrived: moved.clone(), left: Vec::new() }, now).await?;
    if let Some(previous) = previous {
        cx.live.put_server(&previous, &Moves { arrived: Vec::new(), left: moved }, now).await?;
        cx.tell(&previous, ControlEvent::Changed { server_id: previous.id }).await?;
    }
    Ok(Some(redeemed))
}

/// Whether the token would move the player within a world that has no free travel. It was right when it was issued,
/// but lasts a minute.
async fn has_strayed(tx: &mut dyn ReadTx, zone_info: &ZoneInfo, player: &PlayerRow) -> ServiceResult<bool> {
    match zone_info {
        ZoneInfo::Hex(world, hex) if !world.free_travel => {
            Ok(access::hex_in(tx, player, world.id).await?.is_some_and(|own| own != *hex))
        }
        _ => Ok(false),
    }
}

async fn begin_departure(
    cx: &Context,
    mut tx: Box<dyn Tx>,
    step: Step,
    mut player: PlayerRow,
    waiting: &[MailRow],
    journey: (ZoneId, u64),
) -> ServiceResult<()> {
    match step {
        Step::None => {}
        Step::Start(zone_info) => {
            drop(tx);
            starts::ensure(cx, &zone_info, None).await?;
        }
        Step::AskHolder(holder) => {
            if departure::ask(&mut *tx, &player, waiting, journey, false).await? {
                tx.commit().await?;
                cx.tell(&holder, ControlEvent::Changed { server_id: holder.id }).await?;
            }
        }
        Step::Hold(mut server) => {
            take_over(cx, &mut *tx, &mut server, &mut player, waiting).await?;
            departure::ask(&mut *tx, &player, waiting, journey, true).await?;
            tx.update_players(std::slice::from_ref(&player)).await?;
            tx.commit().await?;
            cx.live.put_server(&server, &Moves::default(), Time::now()).await?;
            cx.tell(&server, ControlEvent::Changed { server_id: server.id }).await?;
        }
    }
    Ok(())
}

fn check_audience(claims: &VisitClaims, server: &ServerRow) -> ServiceResult<()> {
    if claims.crossing {
        refuse(Code::TokenInvalid, "a crossing's token cannot be redeemed: the handoff moves the player")
    } else if claims.zone_id == server.zone && claims.epoch < server.epoch {
        refuse(Code::TokenOldEpoch, "the token is for an earlier server of this zone: join again")
    } else if (claims.aud, claims.epoch) != (server.id, server.epoch) {
        refuse(Code::TokenWrongServer, format!("the token is for server {}, not {}", claims.aud, server.id))
    } else {
        Ok(())
    }
}

fn check_fresh(claims: &VisitClaims, ticket: u64, player: &PlayerRow) -> ServiceResult<()> {
    if ticket == player.ticket {
        refuse(Code::TokenUsed, "the token has been used: join again")
    } else if claims.exp <= Time::now().seconds() {
        refuse(Code::TokenExpired, "the token has expired: join again")
    } else if ticket < player.ticket {
        refuse(Code::TokenSuperseded, "the player has used a later token")
    } else if player.banned {
        Err(banned(&player.name))
    } else {
        Ok(())
    }
}

async fn check_room(cx: &Context, server: &ServerRow, player: PlayerId) -> ServiceResult<()> {
    if server.phase == ServerPhase::Draining {
        return refuse(Code::ZoneDraining, format!("server {} is draining: join again", server.id));
    }
    // A token outlives its seat if the player has joined elsewhere since, and the seat may have been given away.
    if server.held >= server.max_players || !cx.live.confirm_seat(server, player, Time::now()).await? {
        return refuse(
            Code::ZoneFull,
            format!("server {} has given out its {} places", server.id, server.max_players),
        );
    }
    Ok(())
}

/// Gives the server that lost the player, if there was one. `waiting` is the player's mail.
async fn take_over(
    cx: &Context,
    tx: &mut dyn Tx,
    server: &mut ServerRow,
    player: &mut PlayerRow,
    waiting: &[MailRow],
) -> ServiceResult<Option<ServerRow>> {
    portals::cancel_others(tx, player, waiting, server.zone).await?;
    let mut previous = None;
    if let Some(holder) = player.holder
        && let Some(mut holder) = tx.server(holder).await?
    {
        holder.let_go();
        tx.put_server(&holder).await?;
        previous = Some(holder);
    }
    let zone_info = ZoneInfo::served(cx, tx, server.zone).await?;
    inventories::enter(cx, tx, player, &zone_info).await?;
    server.admit();
    tx.put_server(server).await?;
    player.epoch = Epoch(tx.take_numbers(Counter::Epoch, 1).await?);
    (player.holder, player.resume_until) = (Some(server.id), Time::default());
    Ok(previous)
}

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

async fn describe_one(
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
